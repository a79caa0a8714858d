//! Collections and buffers.

use super::known::classes;

classes! {
    objects = "java/util/Objects" {
        method TO_STRING = "toString" "(Ljava/lang/Object;)Ljava/lang/String;";
        method HASH_CODE = "hashCode" "(Ljava/lang/Object;)I";
        method EQUALS = "equals" "(Ljava/lang/Object;Ljava/lang/Object;)Z";
    }
    list = "java/util/List" {
        method TO_ARRAY = "toArray" "()[Ljava/lang/Object;";
        method OF = "of" [11: "([Ljava/lang/Object;)Ljava/util/List;"];
    }
    hashtable = "java/util/Hashtable" {
        method PUT = "put" "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";
    }
    immutable_collections = [11: "java/util/ImmutableCollections"] {}
    buffer = "java/nio/Buffer" {
        field ADDRESS: i64 = "address" "J";
        field CAPACITY: i32 = "capacity" "I";
    }
    bits = "java/nio/Bits" {
        static_native COPY_SWAP_MEMORY = "copySwapMemory0" [8: "(Ljava/lang/Object;JLjava/lang/Object;JJJ)V", 11: GONE];
    }
    direct_buffer = "sun/nio/ch/DirectBuffer" {}
    direct_byte_buffer = "java/nio/DirectByteBuffer" {
        method FOR_JNI = "<init>" [8: "(JI)V", 21: "(JJ)V"];
    }
}
