//! The management beans.

use super::known::classes;

classes! {
    management_factory = [8: "sun/management/ManagementFactory", 11: "sun/management/ManagementFactoryHelper"] {
        method CREATE_MEMORY_POOL = "createMemoryPool" "(Ljava/lang/String;ZJJ)Ljava/lang/management/MemoryPoolMXBean;";
        method CREATE_MEMORY_MANAGER = "createMemoryManager"
            "(Ljava/lang/String;)Ljava/lang/management/MemoryManagerMXBean;";
        method CREATE_GARBAGE_COLLECTOR = "createGarbageCollector"
            "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;";
    }
    extended_collector = [11: "com/sun/management/internal/GarbageCollectorExtImpl"] {
        method CREATE_GARBAGE_COLLECTOR = "createGarbageCollector"
            "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;";
        method GET_GC_INFO_BUILDER = "getGcInfoBuilder" "()Lcom/sun/management/internal/GcInfoBuilder;";
        method CREATE_GC_NOTIFICATION = "createGCNotification"
            "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V";
        native SET_NOTIFICATION_ENABLED = "setNotificationEnabled" "(Lcom/sun/management/GarbageCollectorMXBean;Z)V";
    }
    collector = "sun/management/GarbageCollectorImpl" {
        method GET_GC_INFO_BUILDER = "getGcInfoBuilder" [8: "()Lsun/management/GcInfoBuilder;", 11: GONE];
        method CREATE_GC_NOTIFICATION = "createGCNotification" [
            8: "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V",
            11: GONE,
        ];
        native GET_COLLECTION_COUNT = "getCollectionCount" "()J";
        native GET_COLLECTION_TIME = "getCollectionTime" "()J";
        native SET_NOTIFICATION_ENABLED = "setNotificationEnabled" [
            8: "(Lcom/sun/management/GarbageCollectorMXBean;Z)V",
            11: GONE,
        ];
    }
    gc_info_builder = [8: "sun/management/GcInfoBuilder", 11: "com/sun/management/internal/GcInfoBuilder"] {
        native FILL_GC_ATTRIBUTE_INFO = "fillGcAttributeInfo"
            "(Ljava/lang/management/GarbageCollectorMXBean;I[Ljava/lang/String;[C[Ljava/lang/String;)V";
        native GET_LAST_GC_INFO = "getLastGcInfo0"
            "(Ljava/lang/management/GarbageCollectorMXBean;I[Ljava/lang/Object;[C[Ljava/lang/management/MemoryUsage;[Ljava/lang/management/MemoryUsage;)Lcom/sun/management/GcInfo;";
        native GET_NUM_GC_EXT_ATTRIBUTES = "getNumGcExtAttributes" "(Ljava/lang/management/GarbageCollectorMXBean;)I";
    }
    gc_info = "com/sun/management/GcInfo" {
        method CONSTRUCTOR = "<init>" [
            8: "(Lsun/management/GcInfoBuilder;JJJ[Ljava/lang/management/MemoryUsage;[Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V",
            11: "(Lcom/sun/management/internal/GcInfoBuilder;JJJ[Ljava/lang/management/MemoryUsage;[Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V",
        ];
    }
    class_loading_bean = "sun/management/ClassLoadingImpl" {
        static_native SET_VERBOSE_CLASS = "setVerboseClass" "(Z)V";
    }
    vm_management = "sun/management/VMManagementImpl" {
        static COMPILATION_TIME_SUPPORT: bool = "compTimeMonitoringSupport" "Z";
        static CURRENT_THREAD_CPU_TIME_SUPPORT: bool = "currentThreadCpuTimeSupport" "Z";
        static OTHER_THREAD_CPU_TIME_SUPPORT: bool = "otherThreadCpuTimeSupport" "Z";
        static BOOT_CLASS_PATH_SUPPORT: bool = "bootClassPathSupport" [8: "Z", 11: GONE];
        static OBJECT_MONITOR_USAGE_SUPPORT: bool = "objectMonitorUsageSupport" "Z";
        static SYNCHRONIZER_USAGE_SUPPORT: bool = "synchronizerUsageSupport" "Z";
        static THREAD_ALLOCATED_MEMORY_SUPPORT: bool = "threadAllocatedMemorySupport" "Z";
        static THREAD_CONTENTION_MONITORING_SUPPORT: bool = "threadContentionMonitoringSupport" "Z";
        static GC_NOTIFICATION_SUPPORT: bool = "gcNotificationSupport" "Z";
        static REMOTE_DIAGNOSTIC_COMMANDS_SUPPORT: bool = "remoteDiagnosticCommandsSupport" "Z";
        native GET_AVAILABLE_PROCESSORS = "getAvailableProcessors" "()I";
        native GET_DAEMON_THREAD_COUNT = "getDaemonThreadCount" "()I";
        native GET_LIVE_THREAD_COUNT = "getLiveThreadCount" "()I";
        native GET_PEAK_THREAD_COUNT = "getPeakThreadCount" "()I";
        native GET_PROCESS_ID = "getProcessId" "()I";
        native GET_STARTUP_TIME = "getStartupTime" "()J";
        native GET_TOTAL_CLASS_COUNT = "getTotalClassCount" "()J";
        native GET_TOTAL_COMPILE_TIME = "getTotalCompileTime" "()J";
        native GET_TOTAL_THREAD_COUNT = "getTotalThreadCount" "()J";
        native GET_UNLOADED_CLASS_COUNT = "getUnloadedClassCount" "()J";
        native GET_UPTIME = "getUptime0" "()J";
        native GET_VERBOSE_CLASS = "getVerboseClass" "()Z";
        native GET_VERBOSE_GC = "getVerboseGC" "()Z";
        native GET_VM_ARGUMENTS = "getVmArguments0" "()[Ljava/lang/String;";
        native IS_THREAD_ALLOCATED_MEMORY_ENABLED = "isThreadAllocatedMemoryEnabled" "()Z";
        native IS_THREAD_CONTENTION_MONITORING_ENABLED = "isThreadContentionMonitoringEnabled" "()Z";
        native IS_THREAD_CPU_TIME_ENABLED = "isThreadCpuTimeEnabled" "()Z";
        static_native GET_VERSION = "getVersion0" "()Ljava/lang/String;";
        static_native INIT_OPTIONAL_SUPPORT_FIELDS = "initOptionalSupportFields" "()V";
    }
    thread_bean = "sun/management/ThreadImpl" {
        static_native DUMP_THREADS = "dumpThreads0" "([JZZI)[Ljava/lang/management/ThreadInfo;";
        // Only early updates of JDK 8 have this form.
        static_native DUMP_WHOLE_THREADS = "dumpThreads0" [7: "([JZZ)[Ljava/lang/management/ThreadInfo;", 8: GONE];
        static_native FIND_DEADLOCKED_THREADS = "findDeadlockedThreads0" "()[Ljava/lang/Thread;";
        static_native FIND_MONITOR_DEADLOCKED_THREADS = "findMonitorDeadlockedThreads0" "()[Ljava/lang/Thread;";
        static_native GET_THREADS = "getThreads" "()[Ljava/lang/Thread;";
        static_native GET_THREAD_ALLOCATED_MEMORY = "getThreadAllocatedMemory0" "(J)J";
        static_native GET_THREAD_ALLOCATED_MEMORY_OF_EACH = "getThreadAllocatedMemory1" "([J[J)V";
        static_native GET_THREAD_INFO_OF_EACH = "getThreadInfo1" "([JI[Ljava/lang/management/ThreadInfo;)V";
        static_native GET_THREAD_TOTAL_CPU_TIME = "getThreadTotalCpuTime0" "(J)J";
        static_native GET_THREAD_TOTAL_CPU_TIME_OF_EACH = "getThreadTotalCpuTime1" "([J[J)V";
        static_native GET_THREAD_USER_CPU_TIME = "getThreadUserCpuTime0" "(J)J";
        static_native GET_THREAD_USER_CPU_TIME_OF_EACH = "getThreadUserCpuTime1" "([J[J)V";
        static_native GET_TOTAL_THREAD_ALLOCATED_MEMORY = "getTotalThreadAllocatedMemory" "()J";
        static_native RESET_CONTENTION_TIMES = "resetContentionTimes0" "(J)V";
        static_native RESET_PEAK_THREAD_COUNT = "resetPeakThreadCount0" "()V";
        static_native SET_THREAD_ALLOCATED_MEMORY_ENABLED = "setThreadAllocatedMemoryEnabled0" "(Z)V";
        static_native SET_THREAD_CONTENTION_MONITORING_ENABLED = "setThreadContentionMonitoringEnabled0" "(Z)V";
        static_native SET_THREAD_CPU_TIME_ENABLED = "setThreadCpuTimeEnabled0" "(Z)V";
    }
    management_agent = [8: "sun/management/Agent", 11: "jdk/internal/agent/Agent"] {
        method START = "startAgent" "()V";
        method START_LOCAL = "startLocalManagementAgent" "()V";
        method START_REMOTE = "startRemoteManagementAgent" "(Ljava/lang/String;)V";
        method STOP_REMOTE = "stopRemoteManagementAgent" "()V";
        method STATUS = "getManagementAgentStatus" [11: "()Ljava/lang/String;"];
    }
    memory_bean = "sun/management/MemoryImpl" {
        native GET_MEMORY_USAGE = "getMemoryUsage0" "(Z)Ljava/lang/management/MemoryUsage;";
        native SET_VERBOSE_GC = "setVerboseGC" "(Z)V";
        static_native GET_MEMORY_MANAGERS = "getMemoryManagers0" "()[Ljava/lang/management/MemoryManagerMXBean;";
        static_native GET_MEMORY_POOLS = "getMemoryPools0" "()[Ljava/lang/management/MemoryPoolMXBean;";
    }
    memory_pool = "sun/management/MemoryPoolImpl" {
        field USAGE_SENSOR: Reference = "usageSensor" "Lsun/management/Sensor;";
        field GC_SENSOR: Reference = "gcSensor" "Lsun/management/Sensor;";
        native GET_COLLECTION_USAGE = "getCollectionUsage0" "()Ljava/lang/management/MemoryUsage;";
        native GET_MEMORY_MANAGERS = "getMemoryManagers0" "()[Ljava/lang/management/MemoryManagerMXBean;";
        native GET_PEAK_USAGE = "getPeakUsage0" "()Ljava/lang/management/MemoryUsage;";
        native GET_USAGE = "getUsage0" "()Ljava/lang/management/MemoryUsage;";
        native RESET_PEAK_USAGE = "resetPeakUsage0" "()V";
        native SET_COLLECTION_THRESHOLD = "setCollectionThreshold0" "(JJ)V";
        native SET_POOL_COLLECTION_SENSOR = "setPoolCollectionSensor" "(Lsun/management/Sensor;)V";
        native SET_POOL_USAGE_SENSOR = "setPoolUsageSensor" "(Lsun/management/Sensor;)V";
        native SET_USAGE_THRESHOLD = "setUsageThreshold0" "(JJ)V";
    }
    sensor = "sun/management/Sensor" {
        method TRIGGER = "trigger" "(ILjava/lang/management/MemoryUsage;)V";
        method CLEAR = "clear" "()V";
    }
    memory_manager = "sun/management/MemoryManagerImpl" {
        native GET_MEMORY_POOLS = "getMemoryPools0" "()[Ljava/lang/management/MemoryPoolMXBean;";
    }
    memory_pool_bean = "java/lang/management/MemoryPoolMXBean" {}
    memory_manager_bean = "java/lang/management/MemoryManagerMXBean" {}
    memory_usage = "java/lang/management/MemoryUsage" {
        method CONSTRUCTOR = "<init>" "(JJJJ)V";
    }
    thread_info = "java/lang/management/ThreadInfo" {
        method CONSTRUCTOR = "<init>"
            "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V";
    }
    flag = [8: "sun/management/Flag", 11: "com/sun/management/internal/Flag"] {
        method CONSTRUCTOR = "<init>" "(Ljava/lang/String;Ljava/lang/Object;ZZLcom/sun/management/VMOption$Origin;)V";
        static_native GET_ALL_FLAG_NAMES = "getAllFlagNames" "()[Ljava/lang/String;";
        static_native GET_FLAGS = "getFlags" [
            8: "([Ljava/lang/String;[Lsun/management/Flag;I)I",
            11: "([Ljava/lang/String;[Lcom/sun/management/internal/Flag;I)I",
        ];
        static_native GET_INTERNAL_FLAG_COUNT = "getInternalFlagCount" "()I";
        static_native SET_BOOLEAN_VALUE = "setBooleanValue" "(Ljava/lang/String;Z)V";
        static_native SET_DOUBLE_VALUE = "setDoubleValue" "(Ljava/lang/String;D)V";
        static_native SET_LONG_VALUE = "setLongValue" "(Ljava/lang/String;J)V";
        static_native SET_STRING_VALUE = "setStringValue" "(Ljava/lang/String;Ljava/lang/String;)V";
    }
    diagnostic_bean = [8: "sun/management/HotSpotDiagnostic", 11: "com/sun/management/internal/HotSpotDiagnostic"] {
        native DUMP_HEAP = "dumpHeap0" "(Ljava/lang/String;Z)V";
    }
    command_bean = [
        8: "sun/management/DiagnosticCommandImpl",
        11: "com/sun/management/internal/DiagnosticCommandImpl",
    ] {
        native EXECUTE_DIAGNOSTIC_COMMAND = "executeDiagnosticCommand" "(Ljava/lang/String;)Ljava/lang/String;";
        native GET_DIAGNOSTIC_COMMANDS = "getDiagnosticCommands" "()[Ljava/lang/String;";
        native GET_DIAGNOSTIC_COMMAND_INFO = "getDiagnosticCommandInfo" [
            8: "([Ljava/lang/String;)[Lsun/management/DiagnosticCommandInfo;",
            11: "([Ljava/lang/String;)[Lcom/sun/management/internal/DiagnosticCommandInfo;",
        ];
        native SET_NOTIFICATION_ENABLED = "setNotificationEnabled" "(Z)V";
    }
    command_info = [
        8: "sun/management/DiagnosticCommandInfo",
        11: "com/sun/management/internal/DiagnosticCommandInfo",
    ] {
        method WITH_PERMISSION = "<init>" [
            8: "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZLjava/util/List;)V",
            25: GONE,
        ];
        method WITHOUT_PERMISSION = "<init>" [
            25: "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZLjava/util/List;)V",
        ];
    }
    command_argument_info = [
        8: "sun/management/DiagnosticCommandArgumentInfo",
        11: "com/sun/management/internal/DiagnosticCommandArgumentInfo",
    ] {
        method CONSTRUCTOR = "<init>" "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZZZI)V";
    }
    finalizer_histogram = "java/lang/ref/FinalizerHistogram" {
        method GET = "getFinalizerHistogram" "()[Ljava/lang/ref/FinalizerHistogram$Entry;";
    }
    finalizer_histogram_entry = "java/lang/ref/FinalizerHistogram$Entry" {
        field INSTANCE_COUNT: i32 = "instanceCount" "I";
        field CLASS_NAME: Reference = "className" "Ljava/lang/String;";
    }
    thread_snapshot = [25: "jdk/internal/vm/ThreadSnapshot"] {
        field NAME: Reference = "name" "Ljava/lang/String;";
        field THREAD_STATUS: i32 = "threadStatus" "I";
        field CARRIER_THREAD: Reference = "carrierThread" "Ljava/lang/Thread;";
        field STACK_TRACE: Reference = "stackTrace" "[Ljava/lang/StackTraceElement;";
        field LOCKS: Reference = "locks" "[Ljdk/internal/vm/ThreadSnapshot$ThreadLock;";
        field BLOCKER_TYPE_ORDINAL: i32 = "blockerTypeOrdinal" "I";
        field BLOCKER_OBJECT: Reference = "blockerObject" "Ljava/lang/Object;";
        static_native CREATE = "create" "(Ljava/lang/Thread;)Ljdk/internal/vm/ThreadSnapshot;";
    }
    thread_lock = [25: "jdk/internal/vm/ThreadSnapshot$ThreadLock"] {
        field DEPTH: i32 = "depth" "I";
        field OBJECT: Reference = "obj" "Ljava/lang/Object;";
    }
    thread_dumper = [21: "jdk/internal/vm/ThreadDumper"] {
        method AS_TEXT = "dumpThreads" "(Ljava/lang/String;Z)[B";
        method AS_JSON = "dumpThreadsToJson" "(Ljava/lang/String;Z)[B";
    }
    flag_origin = "com/sun/management/VMOption$Origin" {
        method VALUE_OF = "valueOf" "(Ljava/lang/String;)Lcom/sun/management/VMOption$Origin;";
    }
}

pub const MANAGEMENT_AGENT_MODULE: &str = "jdk.management.agent";
