//! The tables of functions that C code calls through.

/// The newest of each. Older C code knows only their starts.
pub type NativeInterface = jni_sys::JNINativeInterface__24;
pub type InvokeInterface = jni_sys::JNIInvokeInterface__1_4;

/// Room for either.
pub struct Table([usize; size_of::<NativeInterface>() / size_of::<usize>()]);

impl Table {
    pub fn new() -> Box<Table> {
        Box::new(Table([0; _]))
    }

    /// Fills consecutive entries.
    pub fn set(&mut self, first: usize, functions: &[*const ()]) {
        for (entry, &function) in self.0[first..].iter_mut().zip(functions) {
            *entry = function as usize;
        }
    }

    pub fn is_filled_from(&self, first: usize) -> bool {
        !self.0[first..].contains(&0)
    }

    /// Its address, for good.
    pub fn publish(self: Box<Table>) -> usize {
        Box::leak(self).0.as_ptr() as usize
    }
}

/// The index of a function, by its name in `jni.h`.
macro_rules! index {
    ($interface:ident::$name:ident) => {
        std::mem::offset_of!($crate::jni::table::$interface, $name) / size_of::<usize>()
    };
    ($name:ident) => {
        $crate::jni::table::index!(NativeInterface::$name)
    };
}
pub(super) use index;

/// Fills consecutive entries: `entries!(table, index!(First), functions...)`.
macro_rules! entries {
    ($table:expr, $first:expr, $($function:expr),+ $(,)?) => {
        $table.set($first, &[$($function as *const ()),+])
    };
}
pub(super) use entries;
