//! A library that is there, but that the dynamic linker refuses.

use super::search;
use super::shared_object::SharedObject;
use std::env;
use std::path::{Path, PathBuf};

/// `failure` is the dynamic linker's message.
pub fn diagnose(path: &Path, failure: &str) -> Vec<String> {
    let Some(library) = SharedObject::read(path) else {
        return vec![
            format!("The dynamic linker says: {failure}"),
            "The file is no shared library for Linux, or it is damaged or unreadable. Replace it.".into(),
        ];
    };
    if let Some(machine) = &library.foreign_machine {
        return vec![format!("It was built for {machine}. Use its build for {}.", env::consts::ARCH)];
    }
    if let Some((name, _)) = failure.split_once(": cannot open shared object file").filter(|it| it.0 != path) {
        return missing_dependency(path, library, name);
    }
    let needs = if library.needed.is_empty() { "no other library".into() } else { library.needed.join(", ") };
    if let Some((user, symbol)) = failure.split_once(": undefined symbol: ") {
        return vec![
            format!("{user} uses the symbol {symbol}, which nothing that is loaded with it defines."),
            format!("{} is linked against {needs}.", path.display()),
            "Link it against the library that has the symbol, or install the version of that which it was built for."
                .into(),
        ];
    }
    let mut lines = vec![format!("The dynamic linker says: {failure}")];
    if failure.contains("(required by ") {
        lines.push("It was built against a newer version of that library. Upgrade that, or use an older build.".into());
    } else if failure.contains("failed to map segment") {
        lines.push(
            "Its file system may be mounted with noexec. Move it, or unpack it to another java.io.tmpdir.".into(),
        );
    }
    lines
}

fn of_environment() -> Vec<PathBuf> {
    env::var_os("LD_LIBRARY_PATH").iter().flat_map(env::split_paths).collect()
}

/// The libraries from `path` to the one that names `wanted`, and that one.
fn chain_to(
    path: &Path,
    library: SharedObject,
    wanted: &str,
    met: &mut Vec<String>,
) -> Option<(Vec<PathBuf>, SharedObject)> {
    if library.needed.iter().any(|name| name == wanted) {
        return Some((vec![path.into()], library));
    }
    let folders = [library.run_path, of_environment(), search::folders()].concat();
    library.needed.into_iter().find_map(|name| {
        let next =
            folders.iter().map(|folder| folder.join(&name)).find(|next| next.exists() && !met.contains(&name))?;
        met.push(name);
        let (rest, last) = chain_to(&next, SharedObject::read(&next)?, wanted, met)?;
        Some(([vec![path.into()], rest].concat(), last))
    })
}

fn missing_dependency(path: &Path, library: SharedObject, name: &str) -> Vec<String> {
    let (chain, user) = chain_to(path, library, name, &mut Vec::new()).unwrap_or_default();
    let through: String = chain.iter().skip(1).map(|link| format!("{}, which needs ", link.display())).collect();
    let mut lines = vec![format!("It needs {through}{name}, which the dynamic linker did not find in:")];
    lines.extend(user.run_path.iter().map(|folder| format!("  {}, of its run path", search::shown(folder))));
    lines.extend(of_environment().iter().map(|folder| format!("  {}, of LD_LIBRARY_PATH", search::shown(folder))));
    lines.push("  the system's folders, which ldconfig -p lists".into());
    let nearby = [path.parent().into_iter().map(PathBuf::from).collect(), search::folders()].concat();
    lines.push(match nearby.iter().find(|folder| folder.join(name).exists()) {
        Some(folder) => format!(
            "It is in {}. Add that to LD_LIBRARY_PATH, since java.library.path does not count for a dependency.",
            folder.display()
        ),
        None => format!("Install {name}, or add its folder to LD_LIBRARY_PATH."),
    });
    lines
}
