//! What differs between the JDKs, beside the names and types of their members. A new JDK is a new column.

use std::sync::atomic::{AtomicUsize, Ordering};

macro_rules! table {
    ($($(#[$doc:meta])* $row:ident: $type:ty = $columns:expr;)*) => {
        /// One JDK's column of the table.
        #[derive(Debug)]
        pub struct Jdk {
            $($(#[$doc])* pub $row: $type,)*
        }

        impl Jdk {
            const fn column(index: usize) -> Jdk {
                Jdk { $($row: { let row: [$type; COLUMNS] = $columns; row[index] },)* }
            }
        }
    };
}

const COLUMNS: usize = 5;
const Y: bool = true;
const N: bool = false;
const JAVAC_MAIN: Option<&str> = Some("jdk.compiler/com.sun.tools.javac.launcher.Main");
const JAVAC_SOURCE_LAUNCHER: Option<&str> = Some("jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher");

table! {
    feature: u16 = [8, 11, 17, 21, 25];
    specification_version: &'static str = ["1.8", "11", "17", "21", "25"];

    // The JDK's files, and its C code.

    /// Classes lie in a runtime image, and belong to modules.
    has_modules: bool = [N, Y, Y, Y, Y];
    /// `libjava` needs `libverify` loaded first.
    links_to_libverify: bool = [Y, Y, N, N, N];
    jni_version: i32 = [0x1_0008, 10 << 16, 10 << 16, 21 << 16, 24 << 16];
    /// The length of JNI's table.
    jni_functions: u8 = [233, 234, 234, 235, 236];
    jvmti_version: i32 = [0x3001_0203, 0x300b_0000, 0x3011_0000, 0x3015_0000, 0x3019_0000];
    /// How many capabilities JVMTI has.
    jvmti_capabilities: u32 = [41, 44, 44, 45, 45];
    /// What `JVM_GetInterfaceVersion` gives.
    jvm_interface: i32 = [4, 6, 4, 4, 4];
    management_interface: usize = [0x2001_0203, 0x2004_0000, 0x2004_0000, 0x2004_0000, 0x2004_0000];
    management_version: &'static str = ["1.2", "2.0", "3.0", "4.0", "4.0"];
    /// `JVM_LoadLibrary` has no second argument that says whether to throw.
    always_throws_on_load: bool = [Y, N, N, N, N];
    /// Loading a library leaves C's floating-point mode as it was.
    keeps_float_mode_on_load: bool = [N, N, N, N, Y];
    /// The Vector API's operations take a mask and its class, and unsigned casts have a number among them.
    masks_vector_operations: bool = [N, N, N, Y, Y];

    // The format of class files.

    newest_class_version: u16 = [52, 55, 61, 65, 69];
    /// Class files from this version on have the minor version zero, unless they use preview features.
    first_version_without_minors: u16 = [52, 46, 56, 56, 56];
    has_preview_features: bool = [N, Y, Y, Y, Y];
    /// The minor version that marks preview features is judged before the major version.
    checks_preview_first: bool = [N, Y, N, N, N];
    has_dynamic_constants: bool = [N, Y, Y, Y, Y];
    /// Some illegal flags, descriptors of `<clinit>`, class names with empty parts, repeated `Signature` attributes and
    /// arrays as outer classes pass.
    has_lax_format_checks: bool = [Y, N, N, N, N];
    /// The name in a `NameAndType` is checked even if no field or method reference uses it.
    checks_unused_names: bool = [N, Y, Y, Y, Y];
    /// So is the descriptor that goes with an initialisation method's name.
    checks_unused_initialisers: bool = [Y, Y, Y, N, N];

    // Verification.

    /// A handler around a constructor's call of `super` or `this` must not return.
    verifies_constructor_handlers: bool = [Y, Y, Y, N, N];
    /// Access to a protected constructor is checked even in files too old for type checking.
    verifies_old_protected_constructors: bool = [N, Y, Y, Y, Y];
    /// `getstatic` and `putstatic` may name an array class.
    allows_static_fields_of_arrays: bool = [N, Y, Y, Y, Y];
    /// `invokespecial` is of an interface if its class is one, whatever the reference's tag.
    verifies_special_by_class: bool = [N, N, N, N, Y];
    /// A `StackMapTable`'s size is checked at each frame, and so not at all if it has none.
    checks_stack_map_size_by_frame: bool = [N, N, N, N, Y];
    /// The opcodes that `java` keeps for itself include those named `nofast`.
    reserves_nofast_opcodes: bool = [N, Y, Y, Y, Y];

    // Loading and linking.

    has_nests: bool = [N, Y, Y, Y, Y];
    /// A false claim to a nest is an error. Otherwise it makes the class its own host.
    refuses_bad_nest_hosts: bool = [N, Y, N, N, N];
    /// Hidden classes are `Unsafe`'s anonymous ones, which have their host's rights.
    has_anonymous_classes: bool = [Y, Y, N, N, N];
    /// A reference's tag must suit its class, and the VM resolves the member of a method handle constant itself. Old
    /// compilers rely on JDK 8's lenience.
    checks_reference_tags: bool = [N, Y, Y, Y, Y];
    /// Only reflection may define subclasses of its accessors. Libraries rely on JDK 8's lenience.
    guards_reflection_package: bool = [N, Y, Y, Y, N];
    /// Extending or overriding what is final is a `VerifyError`.
    verifies_final_supertypes: bool = [Y, Y, N, N, N];
    /// A class whose supertype has failed to initialise does not link.
    refuses_to_link_erroneous: bool = [Y, N, N, N, N];
    /// An `invokedynamic` repeats its first error. Otherwise it runs the bootstrap method again.
    remembers_call_site_errors: bool = [N, Y, Y, Y, Y];
    /// A repeated error of resolution has the first one's cause.
    repeats_causes: bool = [N, N, Y, Y, Y];
    /// A later use of an erroneous class tells what went wrong.
    remembers_initialisation_errors: bool = [N, Y, Y, Y, Y];
    /// The stub that `java` gives a class for a default method that it cannot choose also serves `invokeinterface`.
    reaches_overpasses_through_interfaces: bool = [Y, N, N, N, Y];
    /// An agent's code is verified even for the library.
    verifies_redefined_library: bool = [N, N, N, N, Y];

    // What the library expects.

    has_compact_strings: bool = [N, Y, Y, Y, Y];
    /// A cleared reference must be its own `next`.
    deactivates_cleared_references: bool = [Y, N, N, N, N];
    /// A virtual thread gives up its carrier while it holds a monitor, or waits for one.
    unmounts_with_monitors: bool = [N, N, N, N, Y];
    has_continuations: bool = [N, N, N, Y, Y];
    /// Reflection runs on method handles.
    reflects_through_handles: bool = [N, N, N, Y, Y];
    /// `linkCallSite` and `linkDynamicConstant` take the constant's index.
    passes_index_to_linker: bool = [N, Y, Y, N, N];
    /// `findNative` takes the method's class and name too.
    passes_method_to_find_native: bool = [N, N, N, N, Y];
    /// JNI's constructor of a direct buffer takes a `long`.
    takes_long_capacity: bool = [N, N, N, Y, Y];
    /// The first id that the VM hands out. The library numbers the main thread itself.
    first_thread_id: u64 = [0, 0, 0, 2, 4];
    /// `Unsafe` throws for itself when C memory runs out.
    checks_native_allocation: bool = [N, Y, Y, Y, Y];
    /// The VM keeps a thread's interrupt status.
    sets_interrupt_status: bool = [Y, Y, N, N, N];
    /// A `MemberName` says whether a field is a trusted final, and whether a method is hidden.
    flags_trusted_finals: bool = [N, N, Y, Y, Y];
    flags_hidden_members: bool = [N, N, N, N, Y];
    /// A lambda's class has a number in its name.
    numbers_lambdas: bool = [Y, Y, Y, N, N];
    /// A record's `toString` is a concatenation.
    concatenates_record_text: bool = [N, N, N, Y, Y];

    // The words of errors.

    /// Errors name no modules or loaders, and give methods by descriptor.
    has_terse_errors: bool = [Y, N, N, N, N];
    /// The verifier's reports have a few slips of wording, and `0x` before the offsets of bytecode.
    has_old_verifier_words: bool = [Y, N, N, N, N];
    misspells_uninitialized: bool = [Y, Y, Y, N, N];
    /// The verifier tells a result that is not wanted from one that is missing.
    explains_unwanted_result: bool = [N, N, Y, Y, Y];
    /// The verifier tells a jump beyond any method's length from one to a place without a frame.
    explains_far_jumps: bool = [Y, Y, N, Y, Y];
    /// The error for a field's or a dynamic constant's missing type shows the descriptor, and not the name.
    shows_missing_descriptors: bool = [Y, Y, N, N, N];
    /// A field's violated loader constraint says whether its holder is a class or an interface.
    explains_kind_of_holder: bool = [N, N, Y, Y, Y];
    /// The error for a file that holds another class starts with that class, and calls the wanted name the wrong one.
    swaps_wrong_names: bool = [N, Y, N, N, N];
    explains_null_pointers: bool = [N, N, Y, Y, Y];
    explains_negative_size: bool = [N, Y, Y, Y, Y];
    explains_monitor_state: bool = [N, N, Y, Y, Y];
    explains_missing_fields: bool = [N, N, N, Y, Y];
    explains_missing_jni_methods: bool = [N, N, N, Y, Y];
    explains_argument_count: bool = [N, N, N, Y, Y];
    explains_wrong_receiver: bool = [N, N, N, N, Y];
    explains_sealing: bool = [N, N, N, N, Y];
    says_not_direct_superinterface: bool = [N, N, N, N, Y];
    /// Reflection on a `VarHandle`'s access mode is unsupported, and not an unsatisfied link.
    refuses_reflective_var_handles: bool = [N, N, N, N, Y];
    /// A stack trace names the source file of code that an agent has replaced.
    names_replaced_sources: bool = [Y, N, N, N, N];
    /// What the VM says that an agent has failed to do.
    failed_agent_step: &'static str = ["to init", "to init", "to init", "Agent_OnLoad", "Agent_OnLoad"];

    // The command line.

    /// The module and class that run a source file.
    source_launcher: Option<&'static str> = [None, JAVAC_MAIN, JAVAC_MAIN, JAVAC_MAIN, JAVAC_SOURCE_LAUNCHER];
    /// A program's `main` may be an instance method, and so come from an interface.
    has_instance_main: bool = [N, N, N, Y, Y];
    /// `--illegal-access` says whether the class path may reflect on the library's internals.
    has_illegal_access_modes: bool = [N, Y, N, N, N];
    /// `java.version` keeps a tag such as `-ea`.
    shows_pre_release_tag: bool = [N, Y, Y, Y, Y];
    /// Logs have the form of `-Xlog`.
    has_unified_logging: bool = [N, Y, Y, Y, Y];
    /// `-XX:+PrintFlagsFinal` says where each value comes from.
    prints_flag_origins: bool = [N, Y, Y, Y, Y];
    has_aggressive_opts: bool = [Y, Y, N, N, N];
    /// `-XX:MaxJavaStackTraceDepth=0` lifts the limit, as a negative number does.
    takes_zero_depth_as_unlimited: bool = [N, Y, Y, Y, Y];
    /// `-XX:CompressedClassSpaceSize` is rounded up to a multiple of this.
    class_space_unit: usize = [1, 1, 16 << 20, 16 << 20, 16 << 20];
    /// A newline separates the commands of `-XX:OnError`, as a semicolon does.
    splits_commands_at_newlines: bool = [N, N, N, N, Y];
    /// How the line starts that confirms a `-XX:CompileCommand`, and whether it ends with the value that is set.
    compile_command_label: &'static str =
        ["CompilerOracle", "CompileCommand", "CompileCommand", "CompileCommand", "CompileCommand"];
    prints_compile_settings: bool = [N, N, Y, Y, Y];

    // Tools.

    /// The name of the memory pool of compiled code.
    code_pool: &'static str = ["Code Cache", "CodeCache", "CodeCache", "CodeCache", "CodeCache"];
    /// What a client that has loaded an agent expects before the agent's result.
    before_agent_result: &'static str = ["", "return code: ", "return code: ", "return code: ", "return code: "];
}

/// Oldest first.
pub static JDKS: [Jdk; COLUMNS] = [Jdk::column(0), Jdk::column(1), Jdk::column(2), Jdk::column(3), Jdk::column(4)];

static IN_USE: AtomicUsize = AtomicUsize::new(0);

impl Jdk {
    /// None for a version that is not supported.
    pub fn of(feature: u32) -> Option<&'static Jdk> {
        JDKS.iter().find(|jdk| u32::from(jdk.feature) == feature)
    }

    pub fn newest() -> &'static Jdk {
        &JDKS[COLUMNS - 1]
    }
}

impl Default for &'static Jdk {
    fn default() -> Self {
        Jdk::newest()
    }
}

/// Called once, before anything is loaded.
pub fn select(jdk: &Jdk) {
    let index = JDKS.iter().position(|column| column.feature == jdk.feature);
    IN_USE.store(index.expect("each JDK is a column"), Ordering::Relaxed);
}

/// The JDK in use.
#[inline]
pub fn jdk() -> &'static Jdk {
    &JDKS[IN_USE.load(Ordering::Relaxed)]
}
