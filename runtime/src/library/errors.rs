//! The exceptions and errors that the VM throws or tests for. Every JDK has them all.

use super::known::{History, KnownClass};
pub use super::stacks::null_pointer_exception::CLASS as NULL_POINTER;

macro_rules! throwables {
    ($($constant:ident = $name:literal;)*) => {
        $(pub static $constant: KnownClass = KnownClass::new(History(&[(0, $name)]), &[], &[], &[]);)*

        pub(super) static CLASSES: &[&KnownClass] = &[$(&$constant),*];
    };
}

throwables! {
    ABSTRACT_METHOD = "java/lang/AbstractMethodError";
    ARITHMETIC = "java/lang/ArithmeticException";
    ARRAY_INDEX_OUT_OF_BOUNDS = "java/lang/ArrayIndexOutOfBoundsException";
    ARRAY_STORE = "java/lang/ArrayStoreException";
    BOOTSTRAP_METHOD = "java/lang/BootstrapMethodError";
    CLASS_CAST = "java/lang/ClassCastException";
    CLASS_CIRCULARITY = "java/lang/ClassCircularityError";
    CLASS_FORMAT = "java/lang/ClassFormatError";
    CLASS_NOT_FOUND = "java/lang/ClassNotFoundException";
    CLONE_NOT_SUPPORTED = "java/lang/CloneNotSupportedException";
    ERROR = "java/lang/Error";
    EXCEPTION = "java/lang/Exception";
    EXCEPTION_IN_INITIALIZER = "java/lang/ExceptionInInitializerError";
    ILLEGAL_ACCESS_ERROR = "java/lang/IllegalAccessError";
    ILLEGAL_ACCESS_EXCEPTION = "java/lang/IllegalAccessException";
    ILLEGAL_ARGUMENT = "java/lang/IllegalArgumentException";
    ILLEGAL_MONITOR_STATE = "java/lang/IllegalMonitorStateException";
    ILLEGAL_STATE = "java/lang/IllegalStateException";
    ILLEGAL_THREAD_STATE = "java/lang/IllegalThreadStateException";
    INCOMPATIBLE_CLASS_CHANGE = "java/lang/IncompatibleClassChangeError";
    INDEX_OUT_OF_BOUNDS = "java/lang/IndexOutOfBoundsException";
    INSTANTIATION_ERROR = "java/lang/InstantiationError";
    INSTANTIATION_EXCEPTION = "java/lang/InstantiationException";
    INTERNAL_ERROR = "java/lang/InternalError";
    INTERRUPTED = "java/lang/InterruptedException";
    INVOCATION_TARGET = "java/lang/reflect/InvocationTargetException";
    IO_EXCEPTION = "java/io/IOException";
    LINKAGE_ERROR = "java/lang/LinkageError";
    NEGATIVE_ARRAY_SIZE = "java/lang/NegativeArraySizeException";
    NO_CLASS_DEF_FOUND = "java/lang/NoClassDefFoundError";
    NO_SUCH_FIELD = "java/lang/NoSuchFieldError";
    NO_SUCH_METHOD = "java/lang/NoSuchMethodError";
    OUT_OF_MEMORY = "java/lang/OutOfMemoryError";
    RUNTIME_EXCEPTION = "java/lang/RuntimeException";
    SECURITY = "java/lang/SecurityException";
    STACK_OVERFLOW = "java/lang/StackOverflowError";
    STRING_INDEX_OUT_OF_BOUNDS = "java/lang/StringIndexOutOfBoundsException";
    UNSATISFIED_LINK = "java/lang/UnsatisfiedLinkError";
    UNSUPPORTED_CLASS_VERSION = "java/lang/UnsupportedClassVersionError";
    UNSUPPORTED_OPERATION = "java/lang/UnsupportedOperationException";
    VERIFY_ERROR = "java/lang/VerifyError";
    VIRTUAL_MACHINE_ERROR = "java/lang/VirtualMachineError";
}
