//! JVMTI's errors, and the memory that passes between an agent and the VM.

use crate::library::errors;
use crate::thread::{self, Thread};
use std::ffi::c_char;

macro_rules! errors {
    ($($name:ident = $code:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Error { $($name = $code,)* }

        const ERRORS: &[Error] = &[$(Error::$name,)*];
    };
}

errors! {
    InvalidThread = 10,
    InvalidThreadGroup = 11,
    InvalidPriority = 12,
    ThreadNotSuspended = 13,
    ThreadSuspended = 14,
    ThreadNotAlive = 15,
    InvalidObject = 20,
    InvalidClass = 21,
    ClassNotPrepared = 22,
    InvalidMethodid = 23,
    InvalidLocation = 24,
    InvalidFieldid = 25,
    InvalidModule = 26,
    NoMoreFrames = 31,
    OpaqueFrame = 32,
    TypeMismatch = 34,
    InvalidSlot = 35,
    Duplicate = 40,
    NotFound = 41,
    InvalidMonitor = 50,
    NotMonitorOwner = 51,
    Interrupt = 52,
    InvalidClassFormat = 60,
    CircularClassDefinition = 61,
    FailsVerification = 62,
    UnsupportedRedefinitionMethodAdded = 63,
    UnsupportedRedefinitionSchemaChanged = 64,
    InvalidTypestate = 65,
    UnsupportedRedefinitionHierarchyChanged = 66,
    UnsupportedRedefinitionMethodDeleted = 67,
    UnsupportedVersion = 68,
    NamesDontMatch = 69,
    UnsupportedRedefinitionClassModifiersChanged = 70,
    UnsupportedRedefinitionMethodModifiersChanged = 71,
    UnsupportedRedefinitionClassAttributeChanged = 72,
    UnsupportedOperation = 73,
    UnmodifiableClass = 79,
    UnmodifiableModule = 80,
    NotAvailable = 98,
    MustPossessCapability = 99,
    NullPointer = 100,
    AbsentInformation = 101,
    InvalidEventType = 102,
    IllegalArgument = 103,
    NativeMethod = 104,
    ClassLoaderUnsupported = 106,
    OutOfMemory = 110,
    AccessDenied = 111,
    WrongPhase = 112,
    Internal = 113,
    UnattachedThread = 115,
    InvalidEnvironment = 116,
}

pub type Answer<T = ()> = Result<T, Error>;

/// A `jvmtiError`.
pub fn code_of(answer: Answer) -> i32 {
    answer.map_or_else(|error| error as i32, |()| 0)
}

/// As `jvmti.h` has it.
pub fn error_name(code: i32) -> Option<String> {
    let error = ERRORS.iter().find(|&&error| error as i32 == code).map(|error| format!("{error:?}"));
    let mut name = String::from("JVMTI_ERROR");
    for letter in error.or((code == 0).then(|| "None".into()))?.chars() {
        name.extend(letter.is_uppercase().then_some('_'));
        name.push(letter.to_ascii_uppercase());
    }
    Some(name)
}

pub fn require(holds: bool, error: Error) -> Answer {
    if holds { Ok(()) } else { Err(error) }
}

/// An agent gets an error's code in place of an exception.
pub fn without_exception<T>(t: &mut Thread, result: thread::Result<T>) -> Answer<T> {
    result.map_err(|throw| {
        let exception = t.catch(throw);
        let kinds = [(&errors::OUT_OF_MEMORY, Error::OutOfMemory), (&errors::ILLEGAL_ARGUMENT, Error::IllegalArgument)];
        kinds.into_iter().find(|(kind, _)| t.is_instance(exception, kind)).map_or(Error::Internal, |(_, error)| error)
    })
}

/// Memory that the agent gives back with `Deallocate`. It is null for no bytes.
pub fn allocate(size: usize) -> Answer<*mut u8> {
    if size == 0 {
        return Ok(std::ptr::null_mut());
    }
    // SAFETY: any size may be asked for.
    let block = unsafe { libc::malloc(size) };
    if block.is_null() { Err(Error::OutOfMemory) } else { Ok(block.cast()) }
}

pub fn allocate_copy<T: Copy>(items: &[T]) -> Answer<*mut T> {
    let block = allocate(size_of_val(items))?.cast::<T>();
    Out(block).fill(items)?;
    Ok(block)
}

pub fn allocate_text(text: &[u8]) -> Answer<*mut c_char> {
    allocate_copy(&[text, &[0]].concat()).map(|block| block.cast())
}

/// Where an agent wants a result.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T: Copy> Out<T> {
    /// # Safety
    /// There is room for all that it is given.
    pub unsafe fn at(address: *mut T) -> Out<T> {
        Out(address)
    }

    pub fn is_wanted(&self) -> bool {
        !self.0.is_null()
    }

    pub fn set(&self, value: T) -> Answer {
        self.fill(&[value])
    }

    /// For an array whose length the agent has given, or knows.
    pub fn fill(&self, values: &[T]) -> Answer {
        if !values.is_empty() {
            require(self.is_wanted(), Error::NullPointer)?;
            // SAFETY: the agent has made room.
            unsafe { self.0.cast::<u8>().copy_from_nonoverlapping(values.as_ptr().cast(), size_of_val(values)) };
        }
        Ok(())
    }
}

impl<T: Copy> Out<*mut T> {
    /// Gives the agent an array, and its length in `count`.
    pub fn set_all(&self, count: &Out<i32>, items: &[T]) -> Answer {
        require(self.is_wanted(), Error::NullPointer)?;
        count.set(items.len() as i32)?;
        self.set(allocate_copy(items)?)
    }
}

impl Out<*mut c_char> {
    pub fn set_text(&self, text: &[u8]) -> Answer {
        require(self.is_wanted(), Error::NullPointer)?;
        self.set(allocate_text(text)?)
    }

    /// For a result that the agent may decline, and that may be absent.
    pub fn offer_text(&self, text: Option<&[u8]>) -> Answer {
        if !self.is_wanted() {
            return Ok(());
        }
        text.map_or_else(|| self.set(std::ptr::null_mut()), |text| self.set_text(text))
    }
}

/// What an agent has passed by address.
#[repr(transparent)]
pub struct In<T>(*const T);

impl<T> Copy for In<T> {}

impl<T> Clone for In<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> In<T> {
    pub fn all<'a>(self, count: i32) -> Answer<&'a [T]> {
        let count = usize::try_from(count).map_err(|_| Error::IllegalArgument)?;
        if count == 0 {
            return Ok(&[]);
        }
        require(!self.0.is_null(), Error::NullPointer)?;
        // SAFETY: only an agent makes an `In`, and keeps it valid during the call.
        Ok(unsafe { std::slice::from_raw_parts(self.0, count) })
    }

    pub fn one<'a>(self) -> Answer<&'a T> {
        self.all(1).map(|all| &all[0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_have_the_names_of_the_header() {
        let names = [0, 23, 69, 1].map(error_name);
        let expected = ["JVMTI_ERROR_NONE", "JVMTI_ERROR_INVALID_METHODID", "JVMTI_ERROR_NAMES_DONT_MATCH"];
        assert_eq!(names.iter().flatten().collect::<Vec<_>>(), expected);
    }
}
