//! Methods, and a class's table of them.

use super::compiled::CompiledCode;
use super::{Body, Class, Definition, by_address, metaspace};
use crate::classfile::{BasicType, Member, access, descriptor, mutf8};
use crate::library::{Annotation, Intrinsic};
use std::fmt;
use std::hash::Hasher;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU16, AtomicUsize, Ordering};

bitflags::bitflags! {
    /// What the JDK's annotations tell the VM about a method.
    #[derive(Clone, Copy, Debug)]
    pub struct MethodFlags: u8 {
        const FORCE_INLINE = 1;
        const DONT_INLINE = 2;
        /// Left out of stack traces.
        const HIDDEN = 4;
        const CALLER_SENSITIVE = 8;
        /// A lambda form, which is never a caller.
        const COMPILED_LAMBDA_FORM = 16;
        const RESERVED_STACK_ACCESS = 32;
        const CHANGES_CURRENT_THREAD = 64;
        /// The annotations have been read.
        const DECODED = 128;
    }
}

impl MethodFlags {
    fn of_annotation(descriptor: &[u8]) -> MethodFlags {
        match Annotation::of_descriptor(descriptor) {
            Some(Annotation::ForceInline) => Self::FORCE_INLINE,
            Some(Annotation::DontInline) => Self::DONT_INLINE,
            Some(Annotation::Hidden) => Self::HIDDEN,
            Some(Annotation::CallerSensitive) => Self::CALLER_SENSITIVE,
            Some(Annotation::CompiledLambdaForm) => Self::COMPILED_LAMBDA_FORM,
            Some(Annotation::ReservedStackAccess) => Self::RESERVED_STACK_ACCESS,
            Some(Annotation::ChangesCurrentThread) => Self::CHANGES_CURRENT_THREAD,
            Some(Annotation::Stable) | None => Self::empty(),
        }
    }
}

/// A method lies in the metaspace. Its id is its address.
#[repr(C)]
pub struct Method {
    /// Machine code of the Java convention: compiled code, or the adapter into the interpreter.
    pub entry: AtomicUsize,
    /// The body while calls should interpret it; null before translation and while compiled code is installed.
    pub interpreted: AtomicPtr<Body>,
    pub body: AtomicPtr<Body>,
    pub compiled: AtomicPtr<CompiledCode>,
    /// For a native method: the `thread::NativeFn` that carries it out, or 0 until bound.
    pub native: AtomicUsize,
    /// For a JNI method: the C function.
    pub native_code: AtomicUsize,
    pub class: &'static Class,
    pub member: &'static Member<'static>,
    /// Of the name and descriptor.
    pub hash: u32,
    /// `NO_VTABLE_INDEX` for methods of interfaces and those that take no part in overriding.
    pub vtable_index: u32,
    pub access: u16,
    /// For a JNI method: its calls, until it is hot.
    pub native_calls: AtomicU16,
    /// Only for a class of the bootstrap loader. It stays when an agent changes the code: see `altered`.
    pub intrinsic: Option<Intrinsic>,
    /// The receiver counts; `long` and `double` count once.
    pub argument_count: u8,
    /// Bit n is set if argument n is a reference, for as many as fit.
    pub reference_arguments: u8,
    pub takes_floats: bool,
    pub result: BasicType,
    /// Whether a class that overrides it has been loaded.
    pub overridden: AtomicBool,
    annotations: AtomicU8,
}

by_address!(Method);

// A program has tens of thousands.
const _: () = assert!(size_of::<Method>() == 88);

impl Method {
    pub const NO_VTABLE_INDEX: u32 = u32::MAX;

    pub fn new(
        class: &'static Class,
        member: &'static Member<'static>,
        intrinsic: Option<Intrinsic>,
        entry: usize,
    ) -> Method {
        let receiver = usize::from(member.access & access::STATIC == 0);
        let result = descriptor::result(member.descriptor).first().copied().unwrap_or(b'V');
        let mut argument_count = receiver;
        let mut reference_arguments = receiver as u8;
        let mut takes_floats = false;
        for parameter in descriptor::parameters(member.descriptor) {
            reference_arguments |= u8::from(parameter.len() > 1).unbounded_shl(argument_count as u32);
            takes_floats |= matches!(parameter, b"F" | b"D");
            argument_count += 1;
        }
        Method {
            entry: entry.into(),
            interpreted: AtomicPtr::default(),
            body: AtomicPtr::default(),
            compiled: AtomicPtr::default(),
            native: 0.into(),
            native_code: 0.into(),
            class,
            member,
            hash: Method::hash_of(member.name, member.descriptor),
            vtable_index: Method::NO_VTABLE_INDEX,
            access: member.access,
            native_calls: 0.into(),
            intrinsic,
            argument_count: argument_count as u8,
            reference_arguments,
            takes_floats,
            result: BasicType::from_descriptor(result),
            overridden: false.into(),
            annotations: 0.into(),
        }
    }

    pub fn hash_of(name: &[u8], descriptor: &[u8]) -> u32 {
        let mut hasher = rustc_hash::FxHasher::default();
        hasher.write(name);
        hasher.write(descriptor);
        hasher.finish() as u32
    }

    /// # Safety
    /// `id` is a method's, of a loaded class.
    #[inline(always)]
    pub unsafe fn from_id(id: u32) -> &'static Method {
        // SAFETY: by the contract.
        unsafe { &*(id as usize as *const Method) }
    }

    #[inline(always)]
    pub fn id(&self) -> u32 {
        std::ptr::from_ref(self) as usize as u32
    }

    /// Its place in `Class::methods`.
    pub fn index(&self) -> u16 {
        let first = self.class.methods.all().as_ptr() as usize;
        ((self.id() as usize - first) / size_of::<Method>()) as u16
    }

    pub fn name(&self) -> &'static [u8] {
        self.member.name
    }

    pub fn descriptor(&self) -> &'static [u8] {
        self.member.descriptor
    }

    pub fn definition(&self) -> &'static Definition {
        self.class.first_definition()
    }

    /// The class file that new calls take their code from, and the method in it.
    pub fn current(&self) -> (&'static Definition, &'static Member<'static>) {
        let latest = self.definition().latest();
        (latest, self.member_in(latest))
    }

    pub fn member_in(&self, definition: &'static Definition) -> &'static Member<'static> {
        let same = |member: &&Member| member.name == self.name() && member.descriptor == self.descriptor();
        let members = &definition.file.methods;
        members.get(usize::from(self.index())).filter(same).or_else(|| members.iter().find(same)).unwrap_or(self.member)
    }

    pub fn is_public(&self) -> bool {
        self.access & access::PUBLIC != 0
    }

    pub fn is_private(&self) -> bool {
        self.access & access::PRIVATE != 0
    }

    pub fn is_static(&self) -> bool {
        self.access & access::STATIC != 0
    }

    pub fn is_abstract(&self) -> bool {
        self.access & access::ABSTRACT != 0
    }

    pub fn is_native(&self) -> bool {
        self.access & access::NATIVE != 0
    }

    pub fn is_synchronized(&self) -> bool {
        self.access & access::SYNCHRONIZED != 0
    }

    pub fn is_constructor(&self) -> bool {
        self.name() == b"<init>"
    }

    /// Whether no class can ever override it.
    pub fn is_statically_bound(&self) -> bool {
        self.access & (access::PRIVATE | access::STATIC | access::FINAL) != 0
            || self.class.access & access::FINAL != 0
            || self.is_constructor()
    }

    /// The security manager reads this method's arguments from its frame, so it is neither compiled nor inlined.
    pub fn stays_interpreted(&self) -> bool {
        self.intrinsic == Some(Intrinsic::ExecutePrivileged)
    }

    /// The types of the receiver, if any, and the parameters.
    pub fn argument_types(&self) -> impl Iterator<Item = BasicType> + use<> {
        let receiver = (!self.is_static()).then_some(BasicType::Reference);
        let parameters = descriptor::parameters(self.descriptor());
        receiver.into_iter().chain(parameters.map(|parameter| BasicType::from_descriptor(parameter[0])))
    }

    /// Present from the first call on.
    #[inline]
    pub fn body(&self) -> Option<&'static Body> {
        // SAFETY: a body lives as long as its class.
        unsafe { self.body.load(Ordering::Acquire).as_ref() }
    }

    /// The installed code, valid until the next safepoint.
    pub fn compiled(&self) -> Option<&'static CompiledCode> {
        // SAFETY: code is uninstalled before it is freed, which happens at a safepoint.
        unsafe { self.compiled.load(Ordering::Acquire).as_ref() }
    }

    #[inline]
    pub fn flags(&self) -> MethodFlags {
        match self.annotations.load(Ordering::Relaxed) {
            0 => self.decode_flags(),
            bits => MethodFlags::from_bits_retain(bits),
        }
    }

    #[cold]
    fn decode_flags(&self) -> MethodFlags {
        let mut flags = MethodFlags::DECODED;
        flags.set(MethodFlags::HIDDEN, self.class.flags.hidden);
        if self.class.flags.privileged {
            let annotations = self.member.annotation_types(&self.definition().file.pool);
            flags.extend(annotations.map(MethodFlags::of_annotation));
        }
        self.annotations.store(flags.bits(), Ordering::Relaxed);
        flags
    }

    /// As error messages name it: `int java.lang.String.indexOf(int, int)`.
    pub fn external_name(&self) -> String {
        Method::external_name_of(self.class, self.name(), self.descriptor())
    }

    pub fn external_name_of(class: &Class, name: &[u8], signature: &[u8]) -> String {
        let parameters: Vec<String> = descriptor::parameters(signature).map(descriptor::external).collect();
        let result = descriptor::external(descriptor::result(signature));
        format!("{result} {class}.{}({})", mutf8::to_string(name), parameters.join(", "))
    }
}

/// `java.lang.String.indexOf`; with `{:#}`, the descriptor follows.
impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.class, mutf8::to_string(self.name()))?;
        if f.alternate() { f.write_str(&mutf8::to_string(self.descriptor())) } else { Ok(()) }
    }
}

impl fmt::Debug for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self:#}")
    }
}

/// A class's methods in class-file order, with a hash index.
#[derive(Default)]
pub struct MethodTable {
    methods: &'static [Method],
    /// Open addressing; an entry is an index plus one.
    index: Box<[u16]>,
    /// An agent has the methods' ids, and may use them after they are gone. So no others get their addresses.
    pub keeps_addresses: AtomicBool,
}

impl MethodTable {
    /// Moves the methods into the metaspace, unless it is full. `block` may have been set aside for them.
    pub fn new(methods: Vec<Method>, block: Option<std::ops::Range<usize>>) -> Option<MethodTable> {
        if methods.is_empty() {
            return Some(MethodTable::default());
        }
        let mut index = vec![0; (methods.len() * 3 / 2 + 1).next_power_of_two()].into_boxed_slice();
        for (position, method) in methods.iter().enumerate() {
            let mut slot = method.hash as usize & (index.len() - 1);
            while index[slot] != 0 {
                slot = (slot + 1) & (index.len() - 1);
            }
            index[slot] = position as u16 + 1;
        }
        let start = metaspace::allocate_at(block, size_of_val(&*methods))? as *mut Method;
        // SAFETY: the block is fresh and large enough, and a method has nothing to drop.
        let methods = unsafe {
            start.copy_from_nonoverlapping(methods.as_ptr(), methods.len());
            std::slice::from_raw_parts(start, methods.len())
        };
        Some(MethodTable { methods, index, keeps_addresses: false.into() })
    }

    pub fn all(&self) -> &'static [Method] {
        self.methods
    }

    pub fn find(&self, name: &[u8], descriptor: &[u8]) -> Option<&'static Method> {
        self.find_hashed(Method::hash_of(name, descriptor), name, descriptor)
    }

    /// The method with the name and descriptor of `other`.
    pub fn find_like(&self, other: &Method) -> Option<&'static Method> {
        self.find_hashed(other.hash, other.name(), other.descriptor())
    }

    pub fn find_hashed(&self, hash: u32, name: &[u8], descriptor: &[u8]) -> Option<&'static Method> {
        let mask = self.index.len().checked_sub(1)?;
        let mut slot = hash as usize & mask;
        loop {
            let method = &self.methods[usize::from(self.index[slot].checked_sub(1)?)];
            if method.hash == hash && method.name() == name && method.descriptor() == descriptor {
                return Some(method);
            }
            slot = (slot + 1) & mask;
        }
    }
}

impl Drop for MethodTable {
    fn drop(&mut self) {
        for body in self.methods.iter().map(|method| method.body.load(Ordering::Relaxed)).filter(|body| !body.is_null())
        {
            // SAFETY: the method owns its body, and its class is dead.
            drop(unsafe { Box::from_raw(body) });
        }
        if !self.methods.is_empty() && !*self.keeps_addresses.get_mut() {
            // SAFETY: the block is from `new`.
            unsafe { metaspace::free(self.methods.as_ptr() as usize, size_of_val(self.methods)) };
        }
    }
}
