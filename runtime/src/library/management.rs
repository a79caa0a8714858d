//! Agents and the management beans.

use super::known::classes;

classes! {
    instrumentation = "sun/instrument/InstrumentationImpl" {
        method CONSTRUCTOR = "<init>" [8: "(JZZ)V", 21: "(JZZZ)V"];
        method LOAD_CLASS_AND_CALL_PREMAIN = "loadClassAndCallPremain" "(Ljava/lang/String;Ljava/lang/String;)V";
        method TRANSFORM = "transform" [
            8: "(Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/lang/Class;Ljava/security/ProtectionDomain;[BZ)[B",
            11: "(Ljava/lang/Module;Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/lang/Class;Ljava/security/ProtectionDomain;[BZ)[B",
        ];
    }
    class_definition = "java/lang/instrument/ClassDefinition" {
        field DEFINED_CLASS: Reference = "mClass" "Ljava/lang/Class;";
        field CLASS_FILE: Reference = "mClassFile" "[B";
    }
    management_factory = [8: "sun/management/ManagementFactory", 11: "sun/management/ManagementFactoryHelper"] {
        method CREATE_MEMORY_POOL = "createMemoryPool" "(Ljava/lang/String;ZJJ)Ljava/lang/management/MemoryPoolMXBean;";
        method CREATE_GARBAGE_COLLECTOR = "createGarbageCollector"
            "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;";
    }
    extended_collector = [11: "com/sun/management/internal/GarbageCollectorExtImpl"] {
        method CREATE_GARBAGE_COLLECTOR = "createGarbageCollector"
            "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;";
    }
    memory_pool = "sun/management/MemoryPoolImpl" {
        field NAME: Reference = "name" "Ljava/lang/String;";
        field IS_HEAP: bool = "isHeap" "Z";
    }
    memory_manager = "sun/management/MemoryManagerImpl" {
        field NAME: Reference = "name" "Ljava/lang/String;";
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
    }
    flag_origin = "com/sun/management/VMOption$Origin" {
        method VALUE_OF = "valueOf" "(Ljava/lang/String;)Lcom/sun/management/VMOption$Origin;";
    }
}
