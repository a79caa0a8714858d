//! What a shared library's file says of itself.

use elf::ElfStream;
use elf::abi::{DT_NEEDED, DT_RPATH, DT_RUNPATH, EM_AARCH64, EM_X86_64};
use elf::endian::AnyEndian;
use elf::string_table::StringTable;
use elf::symbol::SymbolTable;
use std::fs::File;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct SharedObject {
    /// The processor that it was built for, unless that is this one.
    pub foreign_machine: Option<String>,
    pub needed: Vec<String>,
    /// Where it says that those are.
    pub run_path: Vec<PathBuf>,
    pub exported: Vec<String>,
    /// All that it defines, unless it has been stripped.
    pub defined: Vec<String>,
}

fn definitions(table: Option<(SymbolTable<AnyEndian>, StringTable)>) -> Vec<String> {
    let Some((symbols, names)) = table else { return Vec::new() };
    let defined = symbols.iter().filter(|symbol| !symbol.is_undefined());
    defined.filter_map(|symbol| Some(names.get(symbol.st_name as usize).ok()?.into())).collect()
}

impl SharedObject {
    /// None unless the file is sound ELF.
    pub fn read(path: &Path) -> Option<SharedObject> {
        let file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
        let length = file.metadata().ok()?.len();
        let mut file = ElfStream::<AnyEndian, _>::open_stream(file).ok()?;
        // The reader would set aside whatever room a damaged header asks for.
        let is_stored = |section: &&elf::section::SectionHeader| section.sh_type != elf::abi::SHT_NOBITS;
        if file.section_headers().iter().filter(is_stored).any(|section| section.sh_size > length) {
            return None;
        }
        let machine = file.ehdr.e_machine;
        let own = if cfg!(target_arch = "aarch64") { EM_AARCH64 } else { EM_X86_64 };
        let name = || elf::to_str::e_machine_to_human_str(machine).map_or(format!("processor {machine}"), String::from);
        let mut object = SharedObject { foreign_machine: (machine != own).then(name), ..SharedObject::default() };
        object.defined = definitions(file.symbol_table().ok()?);
        let entries: Vec<_> = file.dynamic().ok()?.into_iter().flatten().collect();
        let table = file.dynamic_symbol_table().ok()?;
        let origin = path.parent().unwrap_or(path).to_string_lossy();
        for entry in entries {
            let tag = entry.d_tag;
            let Some(text) = table.as_ref().and_then(|(_, names)| names.get(entry.d_val() as usize).ok()) else {
                continue;
            };
            if tag == DT_NEEDED {
                object.needed.push(text.into());
            } else if tag == DT_RPATH || tag == DT_RUNPATH {
                let folders = text.replace("${ORIGIN}", &origin).replace("$ORIGIN", &origin);
                object.run_path.extend(std::env::split_paths(&folders));
            }
        }
        object.exported = definitions(table);
        Some(object)
    }
}
