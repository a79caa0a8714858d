//! Holds the tables of `runtime/src/library` to the JDKs in `RJIT_JDKS`.

pub mod support;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rjit_runtime::archive::{Image, Jar};
use rjit_runtime::classfile::{self, ClassFile, Member, ParseOptions, access};
use rjit_runtime::jdk::natives;
use rjit_runtime::library::{self, FieldEntry, FieldKind, KnownClass, MethodKind, Signature};
use support::jdk::Jdk;

#[test]
fn each_entry_is_in_the_jdks_that_it_names() {
    check_each_class(|library, known, file| {
        let mut missing = Vec::new();
        for field in known.fields {
            if let Some(descriptor) = field.descriptor_in(library.column)
                && !has_field(file, field, descriptor)
            {
                missing.push(format!("lacks the {:?} field {} {descriptor}", field.kind, field.name));
            }
        }
        for method in known.methods {
            if let Some(descriptor) = method.descriptor_in(library.column)
                && !file.methods.iter().any(|member| is_member(member, method.name, descriptor))
            {
                missing.push(format!("lacks the method {}{descriptor}", method.name));
            }
        }
        for signature in known.natives.iter().filter_map(|native| native.signature_in(library.column)) {
            if !native_methods(file).any(|declared| declared == signature) {
                missing.push(format!("lacks the native {signature}"));
            }
        }
        missing
    });
}

#[test]
fn each_native_of_a_class_that_the_vm_serves_is_bound() {
    check_each_class(|library, known, file| {
        if known.natives.is_empty() {
            return Vec::new();
        }
        let fault = |signature: Signature| match natives::find(known, signature) {
            Ok(Some(_)) => None,
            Ok(None) if library.has_c_function(file.name, signature.name) => None,
            Ok(None) => Some(format!("has the native {signature}, with no code in rjit or in C")),
            Err(fault) => Some(format!("has the native {signature}, but {fault}")),
        };
        native_methods(file).filter_map(fault).collect()
    });
}

/// This needs no JDK, and so covers those that are not installed.
#[test]
fn each_native_entry_has_code_that_fits_it() {
    for native in library::all_classes().flat_map(|class| class.natives) {
        let signatures = library::JDKS.iter().filter_map(|column| native.signature_in(column));
        for form in signatures.flat_map(|signature| native.forms_named(signature.name)) {
            let found = natives::find(native.class, form);
            assert!(matches!(found, Ok(Some(_))), "{} {form}: {found:?}", native.class.name());
        }
    }
}

/// Only one of two entries would be bound.
#[test]
fn no_class_is_named_twice() {
    for column in &library::JDKS {
        let mut names = BTreeSet::new();
        for name in library::all_classes().filter_map(|class| class.name_in(column)) {
            let is_new = names.insert(name);
            assert!(is_new, "JDK {} has two entries for {name}", column.feature);
        }
    }
}

#[test]
fn an_accessor_of_unsafe_is_held_to_its_rule() {
    let signature = Signature { kind: MethodKind::Instance, name: b"putIntVolatile", descriptor: b"(JJI)V" };
    let fault = natives::find(&library::unsafe_access::CLASS, signature).unwrap_err();
    assert_eq!(fault.to_string(), "rjit expects putIntVolatile(Ljava/lang/Object;JI)V");
}

#[test]
fn a_changed_native_is_an_error_that_names_it() {
    let Some(jdk) = Jdk::all().into_iter().find(|jdk| jdk.feature > 8) else { return };
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/changed-natives");
    let built = tempfile::tempdir().unwrap();
    let patch = built.path().join("patch");
    let patching = |folder: &Path| format!("--patch-module=java.base={}", folder.display());
    let export = "--add-exports=java.base/jdk.internal.vm=ALL-UNNAMED";

    let mut javac = Command::new(jdk.home.join("bin/javac"));
    javac.arg(patching(&sources.join("patch"))).arg("-d").arg(&patch);
    output_of(javac.arg(sources.join("patch/jdk/internal/vm/VMSupport.java")));
    let mut javac = Command::new(jdk.home.join("bin/javac"));
    output_of(javac.args([&patching(&patch), export, "-d"]).arg(built.path()).arg(sources.join("Main.java")));

    let words = support::rjit();
    let mut rjit = Command::new(&words[0]);
    rjit.args(&words[1..]).env("JAVA_HOME", jdk.home_for_rjit()).env(support::process::CACHE_HOME, built.path());
    assert_eq!(
        output_of(rjit.args([&patching(&patch), export, "-cp"]).arg(built.path()).arg("Main")),
        "jdk.internal.vm.VMSupport declares the native method static getVMTemporaryDirectory(I)Ljava/lang/String;, \
         but rjit expects static getVMTemporaryDirectory()Ljava/lang/String;\n\
         jdk.internal.vm.VMSupport declares the native method \
         initAgentProperties(Ljava/util/Properties;)Ljava/util/Properties;, \
         but rjit expects static initAgentProperties(Ljava/util/Properties;)Ljava/util/Properties;\n"
    );
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Fails with all that `check` finds, and with each class that a JDK should have and lacks.
fn check_each_class(check: impl Fn(&Library, &KnownClass, &ClassFile) -> Vec<String>) {
    let mut findings = Vec::new();
    for jdk in Jdk::all() {
        let library = Library::of(&jdk);
        let options = ParseOptions { name: None, jdk: library.column, preview: true, trusted: true };
        for known in library::all_classes() {
            let Some(name) = known.name_in(library.column) else { continue };
            let faults = match library.class_file(name) {
                Some(bytes) => check(&library, known, &classfile::parse(&bytes, &options).unwrap()),
                None => vec!["does not exist".to_owned()],
            };
            findings.extend(faults.iter().map(|fault| format!("JDK {}: {name} {fault}", jdk.feature)));
        }
    }
    assert!(findings.is_empty(), "the tables do not fit:\n{}", findings.join("\n"));
}

fn is_member(member: &Member, name: &str, descriptor: &str) -> bool {
    member.name == name.as_bytes() && member.descriptor == descriptor.as_bytes()
}

fn has_field(file: &ClassFile, field: &FieldEntry, descriptor: &str) -> bool {
    let Some(member) = file.fields.iter().find(|member| member.name == field.name.as_bytes()) else {
        return field.kind == FieldKind::Injected;
    };
    let is_static = member.access & access::STATIC != 0;
    // A class may declare an injected reference with a more exact type.
    let is_more_exact = field.kind == FieldKind::Injected
        && descriptor == "Ljava/lang/Object;"
        && matches!(member.descriptor[0], b'L' | b'[');
    is_static == (field.kind == FieldKind::Static) && (member.descriptor == descriptor.as_bytes() || is_more_exact)
}

fn native_methods<'a>(file: &ClassFile<'a>) -> impl Iterator<Item = Signature<'a>> {
    file.methods.iter().filter(|method| method.access & access::NATIVE != 0).map(|method| {
        let kind = if method.access & access::STATIC != 0 { MethodKind::Static } else { MethodKind::Instance };
        Signature { kind, name: method.name, descriptor: method.descriptor }
    })
}

/// One JDK's class files and C code.
struct Library {
    column: &'static library::Jdk,
    classes: Classes,
    c_libraries: Vec<Vec<u8>>,
}

enum Classes {
    Jars(Vec<Jar>),
    Image(Image<'static>),
}

impl Library {
    fn of(jdk: &Jdk) -> Library {
        let column = library::Jdk::of(jdk.feature).expect("the JDK has no column");
        let lib = jdk.home.join(if column.has_modules { "lib" } else { "jre/lib" });
        let classes = if column.has_modules {
            Classes::Image(Image::open(&lib.join("modules")).unwrap())
        } else {
            let jars = ["rt.jar", "jce.jar", "ext/sunjce_provider.jar"];
            Classes::Jars(jars.iter().map(|name| Jar::open(&lib.join(name)).unwrap()).collect())
        };
        Library { column, classes, c_libraries: c_libraries(&lib).map(|path| fs::read(path).unwrap()).collect() }
    }

    fn class_file(&self, name: &str) -> Option<Cow<'static, [u8]>> {
        let path = format!("{name}.class");
        match &self.classes {
            Classes::Jars(jars) => jars.iter().find_map(|jar| jar.find(path.as_bytes())),
            Classes::Image(image) => {
                let (package, _) = name.rsplit_once('/')?;
                image.find(image.module_of_package(package.as_bytes())?, path.as_bytes())
            }
        }
    }

    /// Whether the method's short JNI name stands among the symbols.
    fn has_c_function(&self, class: &[u8], method: &[u8]) -> bool {
        let name = format!("Java/{}/{}\0", String::from_utf8_lossy(class), String::from_utf8_lossy(method));
        let symbol = name.replace('_', "_1").replace('/', "_").replace('$', "_00024");
        self.c_libraries.iter().any(|bytes| memchr::memmem::find(bytes, symbol.as_bytes()).is_some())
    }
}

/// Those that share classes with the VM's own natives. JDK 8 has them in a folder named for the CPU.
fn c_libraries(lib: &Path) -> impl Iterator<Item = PathBuf> {
    let names = ["libjava.so", "libmanagement.so", "libmanagement_ext.so"];
    let folders = ["", "amd64", "aarch64"].map(|folder| lib.join(folder));
    folders.into_iter().flat_map(move |folder| names.map(|name| folder.join(name))).filter(|path| path.exists())
}
