//! Linking calls, and what the VM does for `java.lang.invoke` (JVMS §5.4.3.5 and §5.4.3.6).

pub mod call_site;
pub mod constant;
pub mod handle_target;
pub mod member_names;
pub mod method_types;
pub mod spin;
