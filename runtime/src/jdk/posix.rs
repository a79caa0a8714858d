//! What the JDK's libraries ask of the VM although it is the C library's work: printing, locks, and on JDK 8 files and
//! sockets. None of it touches the heap, so the caller stays in native code.

use crate::arch::c::{VaList, variadic};
use libc::{FILE, c_char, c_int, c_void, sockaddr, socklen_t};
use parking_lot::RawMutex;
use parking_lot::lock_api::RawMutex as _;
use std::io;

unsafe extern "C" {
    fn vsnprintf(buffer: *mut c_char, size: usize, format: *const c_char, arguments: *mut VaList) -> c_int;
    fn vfprintf(file: *mut FILE, format: *const c_char, arguments: *mut VaList) -> c_int;
}

/// Defines exports whose bodies rely on the contract of the C function that they stand for.
macro_rules! c_functions {
    ($($(#[$doc:meta])* fn $name:ident($($parameter:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {$(
        $(#[$doc])*
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($parameter: $type),*) $(-> $result)? {
            // SAFETY: the caller is C code, which passes what the function's namesake requires.
            unsafe { $body }
        }
    )*};
}

variadic!(
    #[unsafe(no_mangle)]
    jio_snprintf,
    3,
    jio_vsnprintf
);
variadic!(
    #[unsafe(no_mangle)]
    jio_fprintf,
    2,
    jio_vfprintf
);

fn restarting(mut call: impl FnMut() -> c_int) -> c_int {
    loop {
        let result = call();
        if result != -1 || io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
            return result;
        }
    }
}

c_functions! {
    /// Unlike `vsnprintf`, it fails when the text is cut.
    fn jio_vsnprintf(buffer: *mut c_char, size: usize, format: *const c_char, arguments: *mut VaList) -> c_int {
        if size as isize <= 0 {
            return -1;
        }
        let length = vsnprintf(buffer, size, format, arguments);
        if (length as usize) < size { length } else { -1 }
    }

    fn jio_vfprintf(file: *mut FILE, format: *const c_char, arguments: *mut VaList) -> c_int {
        vfprintf(file, format, arguments)
    }

    fn JVM_RawMonitorDestroy(monitor: *mut RawMutex) {
        drop(Box::from_raw(monitor));
    }

    fn JVM_RawMonitorEnter(monitor: *const RawMutex) -> c_int {
        (*monitor).lock();
        0
    }

    fn JVM_RawMonitorExit(monitor: *const RawMutex) {
        (*monitor).unlock();
    }

    fn JVM_GetLastErrorString(buffer: *mut c_char, size: c_int) -> c_int {
        let error = *libc::__errno_location();
        if error == 0 || size <= 0 {
            return 0;
        }
        libc::snprintf(buffer, size as usize, c"%s".as_ptr(), libc::strerror(error)).min(size - 1)
    }

    /// A folder cannot be opened, a file that exists already has a result of its own, and one flag deletes the file at once.
    fn JVM_Open(path: *const c_char, flags: c_int, mode: c_int) -> c_int {
        const DELETE: c_int = 0x10000;
        const EXISTS: c_int = -100;
        let file = restarting(|| libc::open(path, flags & !DELETE | libc::O_CLOEXEC, mode));
        if file == -1 {
            return if *libc::__errno_location() == libc::EEXIST { EXISTS } else { -1 };
        }
        let mut status = std::mem::zeroed();
        if libc::fstat(file, &mut status) == 0 && status.st_mode & libc::S_IFMT == libc::S_IFDIR {
            libc::close(file);
            *libc::__errno_location() = libc::EISDIR;
            return -1;
        }
        if flags & DELETE != 0 {
            libc::unlink(path);
        }
        file
    }

    fn JVM_Close(file: c_int) -> c_int {
        libc::close(file)
    }

    fn JVM_Socket(domain: c_int, kind: c_int, protocol: c_int) -> c_int {
        libc::socket(domain, kind, protocol)
    }

    fn JVM_SocketClose(socket: c_int) -> c_int {
        libc::close(socket)
    }

    fn JVM_SocketShutdown(socket: c_int, how: c_int) -> c_int {
        libc::shutdown(socket, how)
    }

    /// Gives 1 for success.
    fn JVM_SocketAvailable(socket: c_int, bytes: *mut c_int) -> c_int {
        (libc::ioctl(socket, libc::FIONREAD, bytes) >= 0).into()
    }

    fn JVM_Listen(socket: c_int, backlog: c_int) -> c_int {
        libc::listen(socket, backlog)
    }

    fn JVM_Connect(socket: c_int, address: *const sockaddr, length: socklen_t) -> c_int {
        restarting(|| libc::connect(socket, address, length))
    }

    fn JVM_Send(socket: c_int, bytes: *const c_void, length: c_int, flags: c_int) -> c_int {
        restarting(|| libc::send(socket, bytes, length as usize, flags) as c_int)
    }

    fn JVM_GetSockName(socket: c_int, address: *mut sockaddr, length: *mut socklen_t) -> c_int {
        libc::getsockname(socket, address, length)
    }

    fn JVM_GetSockOpt(socket: c_int, level: c_int, name: c_int, value: *mut c_void, length: *mut socklen_t) -> c_int {
        libc::getsockopt(socket, level, name, value, length)
    }

    fn JVM_SetSockOpt(socket: c_int, level: c_int, name: c_int, value: *const c_void, length: socklen_t) -> c_int {
        libc::setsockopt(socket, level, name, value, length)
    }

    fn JVM_GetHostName(name: *mut c_char, size: c_int) -> c_int {
        libc::gethostname(name, size as usize)
    }
}

#[unsafe(no_mangle)]
extern "C" fn JVM_RawMonitorCreate() -> *mut RawMutex {
    Box::into_raw(Box::new(RawMutex::INIT))
}

/// Paths need no conversion on Linux.
#[unsafe(no_mangle)]
extern "C" fn JVM_NativePath(path: *mut c_char) -> *mut c_char {
    path
}

/// Sockets need no set-up on Linux.
#[unsafe(no_mangle)]
extern "C" fn JVM_InitializeSocketLibrary() -> c_int {
    0
}
