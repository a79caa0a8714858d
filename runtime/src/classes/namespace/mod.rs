//! Which class a name stands for in each loader, and who may see it.

pub mod access;
pub mod boot_path;
pub mod constraints;
pub mod loaders;
pub mod modules;
pub mod violations;
