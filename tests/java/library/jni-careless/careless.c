#include <jni.h>
#include <stdint.h>

#define J(function, ...) (*env)->function(env __VA_OPT__(,) __VA_ARGS__)
#define NATIVE(result, name, ...) JNIEXPORT result JNICALL Java_Careless_##name(JNIEnv *env, jclass class, ##__VA_ARGS__)
#define REPORT(what, worked) report(env, class, what, worked)

static void report(JNIEnv *env, jclass class, const char *what, jboolean worked) {
    J(CallStaticVoidMethod, class, J(GetStaticMethodID, class, "report", "(Ljava/lang/String;Z)V"), J(NewStringUTF, what), worked);
}

static jboolean failed(JNIEnv *env) {
    jboolean result = J(ExceptionCheck);
    J(ExceptionClear);
    return result;
}

/* Each of these functions runs Java code or allocates, and must leave the exception as it was. */
NATIVE(void, withExceptionPending, jclass lazy, jclass later, jclass made, jclass element, jbyteArray file, jobject loader) {
    J(ThrowNew, J(FindClass, "java/lang/IllegalStateException"), "first");
    jthrowable first = J(ExceptionOccurred);
#define TRY(function, ...) REPORT(#function, J(function, __VA_ARGS__) != 0 && J(IsSameObject, first, J(ExceptionOccurred)))
    TRY(FindClass, "Careless$Found");
    TRY(GetStaticMethodID, lazy, "run", "()V");
    TRY(GetStaticFieldID, later, "number", "I");
    TRY(AllocObject, made);
    TRY(NewObjectArray, 2, element, NULL);
    TRY(NewObject, class, J(GetMethodID, class, "<init>", "()V"));
    TRY(DefineClass, "Careless$Defined", loader, J(GetByteArrayElements, file, NULL), J(GetArrayLength, file));
    TRY(ToReflectedMethod, lazy, J(GetStaticMethodID, lazy, "run", "()V"), JNI_TRUE);
    TRY(FromReflectedField, J(ToReflectedField, later, J(GetStaticFieldID, later, "number", "I"), JNI_TRUE));
    static char bytes[8];
    TRY(GetDirectBufferAddress, J(NewDirectByteBuffer, bytes, sizeof bytes));
    TRY(GetStringUTFLength, J(NewStringUTF, "text"));
    TRY(NewIntArray, 1 << 20);
    TRY(NewGlobalRef, class);
    REPORT("monitor", J(MonitorEnter, class) == 0 && J(MonitorExit, class) == 0 && J(ExceptionCheck));
    REPORT("a failure replaces it", J(NewIntArray, -1) == NULL && !J(IsSameObject, first, J(ExceptionOccurred)));
    J(ThrowNew, J(FindClass, "java/lang/IllegalArgumentException"), "last");
}

NATIVE(void, fillWhileCritical, jintArray array, jobject between) {
    jint *elements = J(GetPrimitiveArrayCritical, array, NULL);
    elements[0] = 1;
    J(CallVoidMethod, between, J(GetMethodID, J(GetObjectClass, between), "run", "()V"));
    elements[J(GetArrayLength, array) - 1] = 3;
    J(ReleasePrimitiveArrayCritical, array, elements, 0);
}

NATIVE(void, throwWhileCritical, jintArray array) {
    jint *elements = J(GetPrimitiveArrayCritical, array, NULL);
    J(ThrowNew, J(FindClass, "java/lang/IllegalStateException"), "while critical");
    elements[2] = 6;
    J(ReleasePrimitiveArrayCritical, array, elements, 0);
}

NATIVE(jlong, open, jintArray array) { return (intptr_t) J(GetPrimitiveArrayCritical, array, NULL); }

NATIVE(void, close, jintArray array, jlong address) {
    jint *elements = (jint *) (intptr_t) address;
    elements[1] = 5;
    J(ReleasePrimitiveArrayCritical, array, elements, 0);
}

NATIVE(void, unbalancedFrames) {
    jstring text = J(NewStringUTF, "kept");
    J(PopLocalFrame, NULL);
    REPORT("a pop without a push", J(GetStringLength, text) == 4);
    REPORT("capacities", J(EnsureLocalCapacity, 65536) == 0 && J(EnsureLocalCapacity, -1) < 0 && J(PushLocalFrame, 1 << 30) < 0);
    J(PushLocalFrame, 4);
}

NATIVE(void, deleteTwice, jobject intern) {
    jstring first = J(NewStringUTF, "first");
    J(DeleteLocalRef, first);
    jstring second = J(NewStringUTF, "second");
    J(DeleteLocalRef, first);
    REPORT("a later local is kept", !J(IsSameObject, second, NULL));

    jmethodID get = J(GetMethodID, J(GetObjectClass, intern), "get", "()Ljava/lang/Object;");
    J(CallObjectMethod, intern, get);
    jobject global = J(NewGlobalRef, class);
    J(DeleteGlobalRef, global);
    jobject interned = J(CallObjectMethod, intern, get);
    J(DeleteGlobalRef, global);
    REPORT("an interned string is kept", J(IsSameObject, interned, J(CallObjectMethod, intern, get)));
}

NATIVE(void, withClearedWeak, jobject collect) {
    static char bytes[8];
    jobject buffer = J(NewDirectByteBuffer, bytes, sizeof bytes);
    jweak weak = J(NewWeakGlobalRef, buffer);
    J(DeleteLocalRef, buffer);
    J(CallVoidMethod, collect, J(GetMethodID, J(GetObjectClass, collect), "run", "()V"));
    REPORT("cleared", J(IsSameObject, weak, NULL) && J(NewLocalRef, weak) == NULL && J(NewGlobalRef, weak) == NULL);
    J(DeleteWeakGlobalRef, weak);
    J(DeleteGlobalRef, NULL);
    J(DeleteLocalRef, NULL);
}

NATIVE(jstring, fromBytes, jbyteArray text) { return J(NewStringUTF, (char *) J(GetByteArrayElements, text, NULL)); }

NATIVE(void, oddClasses, jclass type) {
    REPORT("no instance", J(AllocObject, type) == NULL && failed(env));
    REPORT("no method", J(GetStaticMethodID, type, "none", "()V") == NULL && failed(env));
    REPORT("no field", J(GetStaticFieldID, type, "none", "I") == NULL && failed(env));
    REPORT("no superclass", J(GetSuperclass, type) == NULL);
}

NATIVE(jint, asBytes, jbyteArray array) {
    jbyte region[4];
    J(GetByteArrayRegion, array, 0, 4, region);
    J(SetByteArrayRegion, array, 1, 1, region + 3);
    jbyte *elements = J(GetByteArrayElements, array, NULL);
    jint sum = region[3] + elements[1]++;
    J(ReleaseByteArrayElements, array, elements, 0);
    return sum;
}

NATIVE(void, lengthOf, jarray any) { J(GetArrayLength, any); }

NATIVE(void, staticAsInstance, jobject instance) {
    jmethodID greet = J(GetStaticMethodID, class, "greet", "()V");
    J(CallVoidMethod, instance, greet);
    J(CallVoidMethod, class, greet);
    J(CallNonvirtualVoidMethod, instance, class, greet);
    J(NewObject, class, greet);
}
