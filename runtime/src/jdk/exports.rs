//! The `JVM_*` functions that the JDK's C code calls.
//!
//! Most exports only stand behind a native method, and those methods are bound in `natives` without passing through
//! C. Their names must still resolve for the libraries to load.

use super::natives::system;
use super::{home, properties};
use crate::arch::control_group::ControlGroups;
use crate::arch::float_mode;
use crate::classes::load;
use crate::classfile::mutf8;
use crate::jni::library::Library;
use crate::jni::{self, Env, JObject, Text, enter};
use crate::library::{self, errors, jdk};
use crate::model::Loader;
use crate::model::event::{self, Event};
use crate::options::{Flag, FlagOrigin, options};
use crate::upcalls;
use std::ffi::{CString, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

#[unsafe(no_mangle)]
extern "C" fn JVM_LoadLibrary(path: Text, throw: bool) -> Option<Library> {
    let path = Path::new(OsStr::from_bytes(path.bytes()?));
    // A library that is built with -ffast-math sets the floating-point mode as it loads. Later JDKs undo that for C too.
    let opened = if jdk().keeps_float_mode_on_load {
        float_mode::preserved(|| Library::open(path))
    } else {
        Library::open(path)
    };
    if let Some(env) = Env::current().filter(|_| event::listening()) {
        let failure = opened.as_ref().err().map(String::as_str);
        enter::<()>(env, |_| {
            event::emit(|| Event::LibraryOpened { path, failure });
            Ok(())
        });
    }
    let failure = match opened {
        Ok(library) => return Some(library),
        Err(failure) => failure,
    };
    if let Some(env) = Env::current().filter(|_| jdk().always_throws_on_load || throw) {
        enter::<()>(env, |t| Err(t.throw(&errors::UNSATISFIED_LINK, format!("{}: {failure}", path.display()))));
    }
    None
}

#[unsafe(no_mangle)]
extern "C" fn JVM_LoadZipLibrary() -> Option<Library> {
    Library::open(&home::library_folder().join("libzip.so")).ok()
}

#[unsafe(no_mangle)]
extern "C" fn JVM_UnloadLibrary(library: Option<Library>) {
    if let Some(library) = library {
        // SAFETY: the class library unloads a library once its loader is dead.
        unsafe { library.close() };
    }
}

#[unsafe(no_mangle)]
extern "C" fn JVM_FindLibraryEntry(library: Option<Library>, name: Text) -> usize {
    let find = || library?.find(&CString::new(name.bytes()?).ok()?);
    find().unwrap_or(0)
}

/// The JDK's launchers find their helper with it.
#[unsafe(no_mangle)]
extern "C" fn JVM_FindClassFromBootLoader(env: Env, name: Text) -> JObject {
    let name = name.bytes()?;
    enter(env, |t| Ok(load::find(t, Loader::bootstrap(), name)?.map(|class| t.mirror(class))))
}

#[unsafe(no_mangle)]
extern "C" fn JVM_IsSupportedJNIVersion(version: i32) -> bool {
    jni::invocation::is_supported(version)
}

/// The user has not said that agents may be loaded late.
#[unsafe(no_mangle)]
extern "C" fn JVM_PrintWarningAtDynamicAgentLoad() -> bool {
    let allows = |flag: &Flag| flag.name == "EnableDynamicAgentLoading" && flag.origin == FlagOrigin::CommandLine;
    !options().flags.iter().any(allows)
}

#[unsafe(no_mangle)]
extern "C" fn JVM_IsStaticallyLinked() -> bool {
    false
}

#[unsafe(no_mangle)]
extern "C" fn JVM_GetInterfaceVersion() -> i32 {
    jdk().jvm_interface
}

#[unsafe(no_mangle)]
extern "C" fn JVM_IsUseContainerSupport() -> bool {
    !options().ignore_control_groups
}

#[unsafe(no_mangle)]
extern "C" fn JVM_IsContainerized() -> bool {
    !options().ignore_control_groups && ControlGroups::of_this_process().suggest_container()
}

#[unsafe(no_mangle)]
extern "C" fn JVM_ActiveProcessorCount() -> i32 {
    options().processors as i32
}

#[unsafe(no_mangle)]
extern "C" fn JVM_CurrentTimeMillis() -> i64 {
    system::since_epoch().as_millis() as i64
}

#[unsafe(no_mangle)]
extern "C" fn JVM_NanoTime() -> i64 {
    system::nano_time()
}

#[unsafe(no_mangle)]
extern "C" fn JVM_InitProperties(env: Env, table: JObject) -> JObject {
    enter(env, |t| {
        for (key, value) in properties::all() {
            let pair = [properties::platform_string(t, &key)?.into(), properties::platform_string(t, &value)?.into()];
            upcalls::call_virtual(t, t.non_null(table)?, &library::hashtable::PUT, &pair)?;
        }
        Ok(table)
    })
}

/// libmanagement only needs the table for its version: the methods that work are in `natives`.
#[unsafe(no_mangle)]
extern "C" fn JVM_GetManagement() -> *const extern "C" fn() -> usize {
    extern "C" fn version() -> usize {
        jdk().management_interface
    }
    extern "C" fn other() -> usize {
        unsupported(b"this part of the management interface")
    }
    const SLOTS: usize = 64;
    const VERSION_SLOT: usize = 2;
    static TABLE: [extern "C" fn() -> usize; SLOTS] = {
        let mut table: [extern "C" fn() -> usize; SLOTS] = [other; _];
        table[VERSION_SLOT] = version;
        table
    };
    TABLE.as_ptr()
}

/// Throws if it can, since the caller returns to Java; otherwise nothing can go on.
fn unsupported(name: &[u8]) -> usize {
    let message = format!("rjit does not support {}", mutf8::to_string(name));
    let Some(env) = Env::current() else {
        eprintln!("{message}");
        std::process::exit(1);
    };
    enter(env, |t| Err(t.throw(&errors::UNSUPPORTED_OPERATION, message)))
}

macro_rules! unsupported {
    ($($name:ident)*) => {$(
        const _: () = {
            #[unsafe(export_name = concat!("JVM_", stringify!($name)))]
            extern "C" fn export() -> usize {
                unsupported(concat!("JVM_", stringify!($name)).as_bytes())
            }
        };
    )*};
}

unsupported! {
    AddModuleExports AddModuleExportsToAll AddModuleExportsToAllUnnamed AddReadsModule AreNestMates ArrayCopy
    AssertionStatusDirectives BeforeHalt CallStackWalk ClassDepth ClassLoaderDepth Clone CompileClass CompileClasses
    CompilerCommand ConstantPoolGetClassAt ConstantPoolGetClassAtIfLoaded ConstantPoolGetClassRefIndexAt
    ConstantPoolGetDoubleAt ConstantPoolGetFieldAt ConstantPoolGetFieldAtIfLoaded ConstantPoolGetFloatAt
    ConstantPoolGetIntAt ConstantPoolGetLongAt ConstantPoolGetMemberRefInfoAt ConstantPoolGetMethodAt
    ConstantPoolGetMethodAtIfLoaded ConstantPoolGetNameAndTypeRefIndexAt ConstantPoolGetNameAndTypeRefInfoAt
    ConstantPoolGetSize ConstantPoolGetStringAt ConstantPoolGetTagAt ConstantPoolGetUTF8At CopySwapMemory
    CountStackFrames CreateThreadSnapshot CurrentCarrierThread CurrentClassLoader CurrentLoadedClass CurrentThread
    DefineArchivedModules DefineClassWithSource DefineModule DesiredAssertionStatus DisableCompiler DoPrivileged
    DumpClassListToFile DumpDynamicArchive DumpThreads EnableCompiler EnsureMaterializedForStackWalk_func
    ExpandStackFrameInfo FillInStackTrace FindClassFromCaller FindClassFromClass
    FindLoadedClass FindPrimitiveClass FindScopedValueBindings FindSignal FreeMemory GC GetAllThreads
    GetAndClearReferencePendingList GetArrayElement GetArrayLength GetCDSConfigStatus GetCPClassNameUTF
    GetCPFieldClassNameUTF GetCPFieldModifiers GetCPFieldSignatureUTF GetCPMethodClassNameUTF GetCPMethodModifiers
    GetCPMethodNameUTF GetCPMethodSignatureUTF GetCallerClass GetClassAccessFlags GetClassAnnotations
    GetClassCPEntriesCount GetClassCPTypes GetClassConstantPool GetClassContext GetClassDeclaredConstructors
    GetClassDeclaredFields GetClassDeclaredMethods GetClassFieldsCount GetClassFileVersion GetClassInterfaces
    GetClassMethodsCount GetClassModifiers GetClassName GetClassNameUTF GetClassSignature GetClassSigners
    GetClassTypeAnnotations GetComponentType GetDeclaredClasses GetDeclaringClass GetEnclosingMethodInfo
    GetExtendedNPEMessage GetFieldIxModifiers GetFieldTypeAnnotations GetInheritedAccessControlContext
    GetMethodIxArgsSize GetMethodIxByteCode GetMethodIxByteCodeLength GetMethodIxExceptionIndexes
    GetMethodIxExceptionTableEntry GetMethodIxExceptionTableLength GetMethodIxExceptionsCount GetMethodIxLocalsCount
    GetMethodIxMaxStack GetMethodIxModifiers GetMethodIxNameUTF GetMethodIxSignatureUTF GetMethodParameters
    GetMethodTypeAnnotations GetNanoTimeAdjustment GetNestHost GetNestMembers GetNextThreadIdOffset
    GetPermittedSubclasses GetPrimitiveArrayElement GetProperties GetProtectionDomain GetRandomSeedForDumping
    GetRecordComponents GetResourceLookupCache GetResourceLookupCacheURLs GetSimpleBinaryName
    GetStackAccessControlContext GetStackTrace GetStackTraceDepth GetStackTraceElement GetSystemPackage
    GetSystemPackages GetTemporaryDirectory GetVmArguments Halt HasReferencePendingList HoldsLock IHashCode
    InitAgentProperties InitClassName InitStackTraceElement InitStackTraceElementArray InitializeFromArchive
    InternString Interrupt InvokeMethod IsArrayClass IsCDSDumpingEnabled IsConstructorIx IsContinuationsSupported
    IsDumpingClassList IsFinalizationEnabled IsForeignLinkerSupported IsHiddenClass IsInterface IsInterrupted
    IsPreviewEnabled IsPrimitiveClass IsRecord IsSameClassPackage IsSharingEnabled IsThreadAlive IsVMGeneratedMethodIx
    KnownToNotExist LatestUserDefinedLoader LogLambdaFormInvoker LookupDefineClass LookupLambdaProxyClassFromArchive
    MaxMemory MaxObjectInspectionAge MonitorNotify MonitorNotifyAll MonitorWait MoreStackWalk
    NeedsClassInitBarrierForCDS NewArray NewInstanceFromConstructor NewMultiArray PhantomReferenceRefersTo
    RaiseSignal ReferenceClear ReferenceRefersTo RegisterContinuationMethods
    RegisterLambdaProxyClassForArchiving RegisterSignal ReleaseUTF ReportFinalizationComplete ResolveClass
    ResumeThread ScopedValueCache SetArrayElement SetBootLoaderUnnamedModule SetClassSigners SetCurrentThread
    SetNativeThreadName SetPrimitiveArrayElement SetScopedValueCache SetStackWalkContinuation SetThreadPriority Sleep
    SleepNanos StartThread StopThread SupportsCX8 SuspendThread TakeVirtualThreadListToUnblock TotalMemory
    TraceInstructions TraceMethodCalls VirtualThreadDisableSuspend VirtualThreadEnd VirtualThreadHideFrames
    VirtualThreadMount VirtualThreadPinnedEvent VirtualThreadStart VirtualThreadUnmount WaitForReferencePendingList
    Yield
}
