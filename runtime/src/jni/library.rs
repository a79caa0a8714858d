//! Shared libraries.

use parking_lot::RwLock;
use std::ffi::{CStr, CString, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::NonNull;

/// The dynamic linker knows the VM by this name, also as the executable, and so loads no other for the JDK's libraries.
const VM: &CStr = c"libjvm.so";

/// What `dlopen` returned.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Library(NonNull<c_void>);

// SAFETY: the dynamic linker's handles may be used from any thread.
unsafe impl Send for Library {}
// SAFETY: as above.
unsafe impl Sync for Library {}

/// The libraries of agents. They may have native methods too.
pub static AGENT_LIBRARIES: RwLock<Vec<Library>> = RwLock::new(Vec::new());

impl Library {
    /// Fails with the dynamic linker's message. `libjvm.so` is the running VM, wherever the path leads.
    pub fn open(path: &Path) -> Result<Library, String> {
        let name = CString::new(path.as_os_str().as_bytes()).map_err(|error| error.to_string())?;
        let name = if path.ends_with("libjvm.so") { VM.as_ptr() } else { name.as_ptr() };
        // SAFETY: the name is a C string, and so is the error after a failure.
        unsafe {
            NonNull::new(libc::dlopen(name, libc::RTLD_LAZY))
                .map(Library)
                .ok_or_else(|| CStr::from_ptr(libc::dlerror()).to_string_lossy().into_owned())
        }
    }

    /// Of all that the process has loaded.
    pub fn first_vm() -> Option<Library> {
        // SAFETY: the name is a C string, and nothing is loaded.
        NonNull::new(unsafe { libc::dlopen(VM.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) }).map(Library)
    }

    /// The address of a symbol of the library or of those that it needs.
    pub fn find(self, name: &CStr) -> Option<usize> {
        // SAFETY: the library is open.
        Some(unsafe { libc::dlsym(self.0.as_ptr(), name.as_ptr()) } as usize).filter(|&address| address != 0)
    }

    /// # Safety
    /// Nothing of the library is used afterwards.
    pub unsafe fn close(self) {
        // SAFETY: by the contract.
        unsafe { libc::dlclose(self.0.as_ptr()) };
    }
}
