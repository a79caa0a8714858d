//! Loading (JVMS §5.3.1 and §5.3.2). Finding a class may define it, and defining one finds its supertypes.

mod define;
mod essentials;
mod find;
pub mod hooks;

pub use define::{define, parse};
pub use essentials::load_essentials;
pub use find::*;
