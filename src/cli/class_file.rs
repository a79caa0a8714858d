//! `rjit path/to/Main.class`: reads the class's own name from the file, and works out the class path from it.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};

use rjit_runtime::classfile::{self, ClassFile, ParseOptions, mutf8};

use super::jdk::Jdk;

const MAGIC: [u8; 4] = [0xca, 0xfe, 0xba, 0xbe];
/// A class file's major version, less this, is its Java release.
const MAJOR_BASE: u16 = 44;
const LARGEST_FILE: u64 = 256 << 20;

#[derive(Debug, PartialEq)]
pub struct MainClass {
    /// The binary name, as in `com.acme.Main`.
    pub name: String,
    /// The folder to search for the program's other classes, unless its name cannot stand in a class path.
    pub class_path: Option<PathBuf>,
    /// The file, if searching `class_path` would not find it.
    pub stray_file: Option<PathBuf>,
}

impl MainClass {
    /// Whether the argument names a file rather than a class.
    pub fn is_named_by_path(argument: &OsStr, class_path: Option<&OsStr>) -> bool {
        let text = argument.as_bytes();
        let exists = || Path::new(argument).is_file();
        match text.strip_suffix(b".class") {
            // `com.acme.Main.class` is a mistaken class name, for which java's message is the best.
            Some(stem) => stem.contains(&b'/') || !stem.contains(&b'.') || exists(),
            None => class_path.is_none() && text.iter().any(|byte| b"./".contains(byte)) && exists(),
        }
    }

    pub fn read(file: &Path, jdk: &Jdk) -> Result<Self, String> {
        let name = read_name(file, jdk).map_err(|cause| format!("Error: cannot run {}: {cause}", file.display()))?;
        let absolute = path::absolute(file).unwrap_or_else(|_| file.to_owned());
        let place = PathBuf::from(format!("{name}.class"));
        let root_above = |file: &Path| {
            file.ancestors().nth(place.components().count()).filter(|_| file.ends_with(&place)).map(Path::to_owned)
        };
        let root =
            root_above(file).or_else(|| root_above(&absolute)).or_else(|| root_above(&file.canonicalize().ok()?));
        let found_there = root.is_some();
        let folder = root.or_else(|| file.parent().map(Path::to_owned));
        let class_path = folder
            .map(|folder| if folder.as_os_str().is_empty() { ".".into() } else { folder })
            .filter(|folder| !folder.as_os_str().as_bytes().contains(&b':'));
        let stray_file = (!found_there || class_path.is_none()).then_some(absolute);
        Ok(Self { name: name.replace('/', "."), class_path, stray_file })
    }
}

/// The class's name in internal form, or why the file cannot be a program.
fn read_name(file: &Path, jdk: &Jdk) -> Result<String, String> {
    let mut bytes = Vec::new();
    File::open(file).and_then(|file| file.take(LARGEST_FILE).read_to_end(&mut bytes)).map_err(|e| e.to_string())?;
    check_header(&bytes, jdk)?;
    // Whether preview features are on is for the runtime to check, when it defines the class.
    let options = ParseOptions { name: None, jdk: jdk.library, preview: true, trusted: false };
    let class = classfile::parse(&bytes, &options).map_err(|error| {
        if error.message.starts_with("Truncated") {
            format!("the class file is truncated after {} bytes", bytes.len())
        } else {
            format!("the class file is malformed: {}", error.message)
        }
    })?;
    let name = mutf8::to_string(class.name);
    if !may_have_main(&class, jdk) {
        let name = name.replace('/', ".");
        return Err(format!("class {name} has no main method. Define it as: public static void main(String[] args)"));
    }
    Ok(name)
}

fn check_header(bytes: &[u8], jdk: &Jdk) -> Result<(), String> {
    if bytes.is_empty() {
        return Err("the file is empty".into());
    }
    if bytes.iter().zip(MAGIC).any(|(&byte, magic)| byte != magic) {
        let hint = if bytes.starts_with(b"PK") { ". If it is a jar, run it with -jar" } else { "" };
        return Err(format!("it is not a class file (it does not start with the magic number 0xCAFEBABE){hint}"));
    }
    if bytes.len() as u64 == LARGEST_FILE {
        return Err(format!("a class file must be under {} MB", LARGEST_FILE >> 20));
    }
    let major = bytes.get(6..8).map_or(0, |major| u16::from_be_bytes([major[0], major[1]]));
    if major > jdk.library.newest_class_version {
        return Err(format!(
            "it was compiled for Java {} (class file version {major}), which is newer than JDK {} at {}. \
             Name a newer JDK with JAVA_HOME or --java-home, or compile for an older release.",
            major - MAJOR_BASE,
            jdk.library.feature,
            jdk.home.display(),
        ));
    }
    Ok(())
}

/// False only if that is certain. The library judges a `main`'s form, and finds one that is inherited.
fn may_have_main(class: &ClassFile, jdk: &Jdk) -> bool {
    let is_programs = |name: &&[u8]| !name.starts_with(b"java/");
    class.methods.iter().any(|method| method.name == b"main")
        || class.super_name.iter().any(is_programs)
        || (jdk.library.has_instance_main && class.interfaces.iter().any(is_programs))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// The class `a.b.Main`, with one native method `public static void main()`.
    fn class_bytes() -> Vec<u8> {
        let mut bytes = [&MAGIC[..], &[0, 0, 0, 52, 0, 7]].concat();
        for text in ["a/b/Main", "java/lang/Object", "main", "()V"] {
            bytes.extend([1, 0, text.len() as u8].into_iter().chain(text.bytes()));
        }
        bytes.extend([7, 0, 1, 7, 0, 2]);
        bytes.extend([0x21_u16, 5, 6, 0, 0, 1, 0x109, 3, 4, 0, 0].into_iter().flat_map(u16::to_be_bytes));
        bytes
    }

    fn read(root: &Path, file: &str, bytes: &[u8]) -> Result<MainClass, String> {
        let file = root.join(file);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, bytes).unwrap();
        MainClass::read(&file, &Jdk::default())
    }

    #[test]
    fn the_class_path_is_the_folder_above_the_package() {
        let root = tempfile::tempdir().unwrap();
        let class = read(root.path(), "my é/a/b/Main.class", &class_bytes()).unwrap();
        assert_eq!(
            class,
            MainClass { name: "a.b.Main".into(), class_path: Some(root.path().join("my é")), stray_file: None }
        );
    }

    #[test]
    fn a_file_that_no_search_would_find_is_handed_over() {
        let root = tempfile::tempdir().unwrap();
        for file in ["alone/Main.class", "a/b/Renamed.class", "co:lon/a/b/Main.class"] {
            assert_eq!(read(root.path(), file, &class_bytes()).unwrap().stray_file, Some(root.path().join(file)));
        }
    }

    #[test]
    fn a_file_cut_anywhere_is_called_truncated() {
        let root = tempfile::tempdir().unwrap();
        let bytes = class_bytes();
        for length in 1..bytes.len() {
            let error = read(root.path(), "Cut.class", &bytes[..length]).unwrap_err();
            assert!(error.contains("Cut.class") && error.contains("truncated"), "{length}: {error}");
        }
    }
}
