//! Where the bootstrap loader finds bytes: the runtime image, jars and folders.
//!
//! The image is mapped and stays mapped until the process ends, so a stored entry is never copied.

mod class_path;
mod damage;
mod image;
mod jar;
mod manifest;
mod shared_strings;

pub use class_path::ClassPathEntry;
pub use damage::MAX_INFLATED_SIZE;
pub use image::{Image, Resource, read_from_image};
pub use jar::{Jar, is_zip, read_from_jar};
pub use manifest::start_class_of;
