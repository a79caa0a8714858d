//! The system properties that the VM provides.

use super::home;
use crate::classes::namespace::boot_path;
use crate::heap::strings;
use crate::installed::COMPILER;
use crate::jni::JObject;
use crate::jni::call::LIBJAVA;
use crate::library::jdk;
use crate::options::options;
use crate::thread::{Ref, Result, Thread, ThreadState};
use crate::tooling::jvmti;
use std::ffi::{CString, OsStr, OsString, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

pub const VM_NAME: &str = "rjit 64-Bit Server VM";

fn joined(paths: impl IntoIterator<Item = PathBuf>) -> OsString {
    paths.into_iter().map(PathBuf::into_os_string).collect::<Vec<_>>().join(OsStr::new(":"))
}

/// What describes the VM, and so cannot be set with `-D`.
pub fn is_fixed(key: &OsStr) -> bool {
    let key = key.to_str().unwrap_or_default();
    matches!(key, "java.vm.name" | "java.vm.vendor" | "java.vm.version" | "java.vm.info" | "sun.management.compiler")
        || matches!(key.strip_prefix("java.vm.specification."), Some("name" | "vendor" | "version"))
        || key == "jdk.debug" && jdk().has_modules
}

/// Whether the JDK is a package of Debian or a relative. JDK 8's version does not say, but they add a file to it.
fn is_from_debian() -> bool {
    let version = &options().jdk_version;
    ["Debian", "Ubuntu", "Raspbian"].iter().any(|name| version.contains(name))
        || home::library_folder().join("jvm.cfg-default").exists()
}

/// Debian's builds of the JDK look for JNI code where its packages keep that, in folders named for the machine.
fn system_libraries() -> impl Iterator<Item = PathBuf> {
    let mut extensions = PathBuf::from("/usr/java/packages/lib");
    if !jdk().has_modules {
        extensions.extend(home::library_folder().file_name());
    }
    let machine = format!("{}-linux-gnu", std::env::consts::ARCH);
    let distribution = match is_from_debian() {
        true => vec![
            format!("/usr/lib/{machine}/jni"),
            format!("/lib/{machine}"),
            format!("/usr/lib/{machine}"),
            "/usr/lib/jni".into(),
        ],
        false => vec!["/usr/lib64".into(), "/lib64".into()],
    };
    let folders = distribution.into_iter().chain(["/lib".into(), "/usr/lib".into()]);
    [extensions].into_iter().chain(folders.map(PathBuf::from))
}

/// Those of the command line and then those of agents come last, and so win.
pub fn all() -> Vec<(OsString, OsString)> {
    let options = options();
    let user_libraries = std::env::var_os("LD_LIBRARY_PATH").map(PathBuf::from);
    let java_home = options.own_home.as_ref().unwrap_or(&options.java_home);
    let mut properties: Vec<(&str, OsString)> = vec![
        ("java.vm.specification.name", "Java Virtual Machine Specification".into()),
        ("java.vm.specification.vendor", "Oracle Corporation".into()),
        ("java.vm.specification.version", jdk().specification_version.into()),
        ("java.vm.name", VM_NAME.into()),
        ("java.vm.vendor", "The rjit project".into()),
        ("java.vm.version", env!("CARGO_PKG_VERSION").into()),
        ("java.vm.info", if COMPILER.get().is_some() { "mixed mode" } else { "interpreted mode" }.into()),
        ("java.home", java_home.clone().into()),
        ("sun.boot.library.path", home::library_folder_in(java_home).into()),
        ("java.library.path", joined(user_libraries.into_iter().chain(system_libraries()))),
    ];
    properties.push(("java.class.path", OsString::new()));
    if COMPILER.get().is_some() {
        properties.push(("sun.management.compiler", "rjit Cranelift Compiler".into()));
    }
    let appended = options.boot_class_path_append.iter().cloned();
    if !jdk().has_modules {
        let extensions = [java_home.join("lib/ext"), "/usr/java/packages/lib/ext".into()];
        properties.push(("java.ext.dirs", joined(extensions)));
        properties.push(("java.endorsed.dirs", java_home.join("lib/endorsed").into()));
        properties.push(("sun.boot.class.path", joined(boot_path::boot_jars(java_home).into_iter().chain(appended))));
    } else {
        properties.push(("jdk.debug", "release".into()));
        if appended.len() > 0 {
            properties.push(("jdk.boot.class.path.append", joined(appended)));
        }
    }
    let own = properties.into_iter().map(|(key, value)| (key.into(), value));
    let given = options.properties.iter().filter(|(key, _)| !is_fixed(key)).cloned();
    own.chain(given).chain(jvmti::changed_properties()).collect()
}

/// What the launcher or the command line has set a property to, or nothing.
pub fn given(key: &str) -> String {
    let found = options().properties.iter().rfind(|(name, _)| name == key);
    found.map(|(_, value)| value.to_string_lossy().into_owned()).unwrap_or_default()
}

/// The VM's options on one line.
pub fn vm_arguments() -> String {
    options().input_arguments.join(OsStr::new(" ")).to_string_lossy().into_owned()
}

/// Decodes text from the command line or the environment, as the library has been told to.
pub fn platform_string<'s>(t: &mut Thread<'s>, text: &OsStr) -> Result<Ref<'s>> {
    type Decode = extern "C" fn(&ThreadState, *const c_char) -> JObject;
    let decode = LIBJAVA.get().and_then(|libjava| libjava.find(c"JNU_NewStringPlatform"));
    let (Some(decode), Ok(text)) = (decode.filter(|_| !text.is_ascii()), CString::new(text.as_bytes())) else {
        return strings::from_rust(t, &text.to_string_lossy()).map(Some);
    };
    // SAFETY: that is the function's signature in every JDK.
    let decode = unsafe { std::mem::transmute::<usize, Decode>(decode) };
    let env = t.state();
    let string = t.natively(|| decode(env, text.as_ptr()));
    t.check_exception().map(|()| string)
}
