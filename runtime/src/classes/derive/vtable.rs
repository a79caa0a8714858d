//! Overriding (JVMS §5.4.5), worked out once for each class. Methods of interfaces have no slots: see `select`.

use crate::classfile::{ClassFile, access};
use crate::model::{Class, Loader, Method};
use smallvec::SmallVec;

pub struct Plan {
    pub length: u32,
    /// For each method: the slot through which calls to it dispatch.
    pub indexes: Vec<u32>,
    /// The slots that the class's methods fill, and which method fills each.
    pub entries: Vec<(u32, usize)>,
}

fn is_inherited_everywhere(access: u16) -> bool {
    access & (access::PUBLIC | access::PROTECTED) != 0
}

/// Fails with a final method that the class would override.
pub fn plan(file: &ClassFile, loader: &Loader, superclass: Option<&'static Class>) -> Result<Plan, &'static Method> {
    let length = superclass.map_or(0, |class| class.vtable_length);
    let mut plan = Plan { length, indexes: vec![Method::NO_VTABLE_INDEX; file.methods.len()], entries: Vec::new() };
    let takes_part = |flags: u16| flags & (access::STATIC | access::PRIVATE) == 0;
    let package = Class::package_of(file.name);
    for (position, member) in file.methods.iter().enumerate() {
        if !takes_part(member.access) || member.name.starts_with(b"<") {
            continue;
        }
        let hash = Method::hash_of(member.name, member.descriptor);
        let ancestors = superclass.into_iter().flat_map(Class::ancestry);
        let mut overridden: SmallVec<[&Method; 4]> = SmallVec::new();
        for inherited in ancestors.filter_map(|class| class.methods.find_hashed(hash, member.name, member.descriptor)) {
            let reachable = is_inherited_everywhere(inherited.access)
                || inherited.class.loader == loader && inherited.class.package() == package
                || overridden.iter().any(|between| between.class.in_same_runtime_package(inherited.class));
            if !takes_part(inherited.access) || !reachable {
                continue;
            }
            if inherited.access & access::FINAL != 0 {
                return Err(inherited);
            }
            overridden.push(inherited);
        }
        if file.access & access::INTERFACE != 0 {
            continue;
        }
        plan.entries.extend(overridden.iter().map(|method| (method.vtable_index, position)));
        // A slot can be shared only if whatever overrides one of its methods overrides the other.
        let shared = overridden.iter().find(|method| is_inherited_everywhere(method.access));
        if let Some(shared) = shared.filter(|_| is_inherited_everywhere(member.access)) {
            plan.indexes[position] = shared.vtable_index;
        } else if (member.access | file.access) & access::FINAL == 0 {
            plan.indexes[position] = plan.length;
            plan.entries.push((plan.length, position));
            plan.length += 1;
        }
    }
    Ok(plan)
}
