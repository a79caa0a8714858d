//! The interpreter: runs register code, gathers profiles, and resumes the frames that compiled code gives up.
//!
//! Each opcode has a handler that ends by calling the next one's, which an optimised build turns into a jump. A
//! handler does only what is quick and cannot throw; for the rest it returns to the driver, which may reach a
//! safepoint. Calls between interpreted methods do not recurse on the machine stack.

mod calls;
mod debugging;
mod driver;
mod encode;
mod entry;
mod families;
mod far;
mod handlers;
mod linking;
mod machine;
mod marks;
mod observed;
mod profile;
mod translate;

pub use entry::{Resumption, entry_address, rebuild, resume};
pub use linking::{drop_altered_shortcuts, link_ahead};
pub use marks::watch;
pub use profile::Profile;
pub use translate::prepare;
