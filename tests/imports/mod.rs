//! Finds what each source file takes from the others.
//!
//! A file imports what its `use` items and the paths in its code and macros name. A name is followed through
//! re-exports and globs to the file that defines it. Code for every CPU counts, and `#[cfg(test)]` items do not.
//!
//! Types are not inferred, so a method call imports nothing, whichever file holds the `impl`.

mod scan;

use std::collections::BTreeSet;

use scan::{Binding, Meaning, Module, ModuleId, Visibility};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    Use,
    /// A `pub use`, which only hands the name on.
    ReExport,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    pub from: String,
    pub to: String,
    pub name: String,
    pub purpose: Purpose,
}

/// The imports between the files of some crates, each given by its name and root file.
pub fn of_crates(crates: &[(&str, &str)]) -> BTreeSet<Import> {
    let mut modules = Vec::new();
    let mut roots = Vec::new();
    for &(name, file) in crates {
        roots.push((name, scan::read_crate(file, &mut modules)));
    }
    let mut resolver = Resolver { modules: &modules, roots, open: Vec::new(), in_globs: Vec::new() };
    let mut imports = BTreeSet::new();
    for (id, module) in modules.iter().enumerate() {
        for (path, purpose) in &module.mentions {
            let mut found = Vec::new();
            for target in resolver.resolve(id, path) {
                if let Target::Item(owner, name) = target {
                    let (from, to) = (module.file.clone(), modules[owner].file.clone());
                    found.push(Import { from, to, name, purpose: *purpose });
                }
            }
            // The file of one CPU means its own item, and not that of another CPU.
            if found.iter().all(|import| import.to != import.from) {
                imports.extend(found);
            }
        }
    }
    imports
}

/// A name can have several targets: one for each CPU, or a module and a function.
enum Target {
    Module(ModuleId),
    Item(ModuleId, String),
}

struct Resolver<'a> {
    modules: &'a [Module],
    roots: Vec<(&'a str, ModuleId)>,
    /// The look-ups under way, since globs can lead back to where they started.
    open: Vec<(ModuleId, String)>,
    /// The modules in which the path of a glob is being resolved. It never goes through another of their globs.
    in_globs: Vec<ModuleId>,
}

impl Resolver<'_> {
    /// What a path means in a module. It ends at its first item: `Class::new` is `Class`.
    fn resolve(&mut self, from: ModuleId, path: &[String]) -> Vec<Target> {
        let Some((first, rest)) = path.split_first() else { return Vec::new() };
        let mut targets = self.resolve_first(from, first);
        for name in rest {
            let modules = modules_among(&targets);
            if modules.is_empty() {
                break;
            }
            targets.clear();
            for module in modules {
                targets.extend(self.look_up(module, name, from));
            }
        }
        targets
    }

    fn resolve_first(&mut self, from: ModuleId, name: &str) -> Vec<Target> {
        if name == "crate" {
            return Vec::from_iter(self.outwards(from).last().copied().map(Target::Module));
        }
        if let Some(&(_, root)) = self.roots.iter().find(|(crate_name, _)| *crate_name == name) {
            return vec![Target::Module(root)];
        }
        // A macro is also in scope in the modules inside its own.
        let scopes = if name.ends_with('!') { self.outwards(from) } else { vec![from] };
        for scope in scopes {
            let targets = self.look_up(scope, name, from);
            if !targets.is_empty() {
                return targets;
            }
        }
        Vec::new()
    }

    fn look_up(&mut self, module: ModuleId, name: &str, asker: ModuleId) -> Vec<Target> {
        let key = (module, name.to_owned());
        match name {
            "self" => vec![Target::Module(module)],
            "super" => Vec::from_iter(self.modules[module].parent.map(Target::Module)),
            // `pub use define::define` gives a function the name of its module.
            _ if self.open.contains(&key) => self.children_named(module, name),
            _ => {
                self.open.push(key);
                let targets = self.search(module, name, asker);
                self.open.pop();
                targets
            }
        }
    }

    fn children_named(&self, module: ModuleId, name: &str) -> Vec<Target> {
        let as_child = |binding: &Binding| match binding.meaning {
            Meaning::Module(child) => Some(Target::Module(child)),
            _ => None,
        };
        self.modules[module].names.get(name).into_iter().flatten().filter_map(as_child).collect()
    }

    fn search(&mut self, id: ModuleId, name: &str, asker: ModuleId) -> Vec<Target> {
        let module = &self.modules[id];
        let is_inside = self.outwards(asker).contains(&id);
        let is_visible = |visibility: Visibility| is_inside || visibility == Visibility::Public;
        let bindings = module.names.get(name).map_or(&[][..], Vec::as_slice);
        let mut targets = Vec::new();
        for binding in bindings.iter().filter(|binding| is_visible(binding.visibility)) {
            match &binding.meaning {
                Meaning::Module(child) => targets.push(Target::Module(*child)),
                Meaning::Item(owner) => targets.push(Target::Item(*owner, name.to_owned())),
                Meaning::Alias(path) => targets.extend(self.resolve(id, path)),
            }
        }
        // A module does not hide a function of the same name.
        if bindings.iter().any(|Binding { meaning, .. }| !matches!(meaning, Meaning::Module(_))) {
            return targets;
        }
        if self.in_globs.contains(&id) {
            return targets;
        }
        for (path, _) in module.globs.iter().filter(|(_, visibility)| is_visible(*visibility)) {
            self.in_globs.push(id);
            let sources = modules_among(&self.resolve(id, path));
            self.in_globs.pop();
            for source in sources {
                targets.extend(self.look_up(source, name, id));
            }
        }
        if targets.is_empty() && module.macro_arguments.contains(name) {
            targets.push(Target::Item(id, name.to_owned()));
        }
        targets
    }

    /// A module and those around it, up to the crate's root.
    fn outwards(&self, module: ModuleId) -> Vec<ModuleId> {
        std::iter::successors(Some(module), |&inner| self.modules[inner].parent).collect()
    }
}

fn modules_among(targets: &[Target]) -> Vec<ModuleId> {
    let as_module = |target: &Target| match target {
        Target::Module(module) => Some(*module),
        Target::Item(..) => None,
    };
    targets.iter().filter_map(as_module).collect()
}
