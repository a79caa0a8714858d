//! A native method for which no library has a function.

use super::shared_object::SharedObject;
use crate::tools::loaders::Seen;
use rjit_runtime::classfile::mutf8;
use rjit_runtime::model::Method;
use std::path::PathBuf;
use std::sync::Arc;

const SHOWN_MISSES: usize = 4;

pub struct Unbound {
    pub method: String,
    name: String,
    /// The short name comes first. There are none if JNI cannot spell the method's.
    symbols: Vec<String>,
    loader: Arc<Seen>,
}

impl Unbound {
    pub fn new(method: &Method, symbols: &[String], loader: Arc<Seen>) -> Unbound {
        Unbound {
            method: method.external_name(),
            name: mutf8::to_string(method.name()),
            symbols: symbols.into(),
            loader,
        }
    }

    /// `loaded` has all libraries, each with its loader.
    pub fn diagnose(&self, loaded: &[(PathBuf, Arc<Seen>)]) -> Vec<String> {
        if self.symbols.is_empty() {
            return vec!["JNI has no symbol for such a name, so only RegisterNatives can bind it.".into()];
        }
        let mut lines = vec![format!("The symbol is {}.", self.symbols.join(" or "))];
        let own: Vec<_> = loaded.iter().filter(|(_, loader)| loader.id == self.loader.id).collect();
        let loader = &self.loader.name;
        if own.is_empty() {
            lines.push(format!("The class's loader {loader} has loaded no library, so there was nowhere to look."));
        } else {
            lines.push(format!("It is not in the libraries that the class's loader {loader} has loaded:"));
            lines.extend(own.iter().map(|(path, _)| format!("  {}", path.display())));
        }
        let misses = loaded.iter().flat_map(|(path, loader)| {
            let found = SharedObject::read(path).map(|library| self.near_misses(&library, loader));
            found.into_iter().flatten().map(move |miss| format!("{} {miss}.", path.display()))
        });
        lines.extend(misses.take(SHOWN_MISSES));
        lines.push(match own.is_empty() {
            true => "Call System.loadLibrary from a class of that loader, before the method is called.".into(),
            false => "Load the library that has the function, or build it with the header from javac -h.".into(),
        });
        lines
    }

    fn near_misses(&self, library: &SharedObject, loader: &Seen) -> Vec<String> {
        let is_wanted = |symbol: &String| self.symbols.contains(symbol);
        let is_own = loader.id == self.loader.id;
        if library.exported.iter().any(is_wanted) {
            let why = if is_own { "was loaded too late".into() } else { format!("belongs to loader {}", loader.name) };
            return vec![format!("has it, but {why}")];
        }
        if !is_own {
            return Vec::new();
        }
        if library.defined.iter().any(is_wanted) {
            return vec!["has it, but hides it: declare it JNIEXPORT".into()];
        }
        let short = &self.symbols[0];
        let miss = |symbol: &String| {
            if symbol.starts_with("_Z") && symbol.contains(short) {
                return Some(format!("has it under the C++ name {symbol}: declare it extern \"C\""));
            }
            let without_parameters = symbol.strip_prefix("Java_").and(symbol.split("__").next())?;
            let is_namesake = without_parameters.replace("_1", "_").ends_with(&format!("_{}", self.name));
            (is_namesake || strsim::osa_distance(without_parameters, short) <= 2)
                .then(|| format!("has {symbol} instead"))
        };
        library.exported.iter().filter_map(miss).collect()
    }
}
