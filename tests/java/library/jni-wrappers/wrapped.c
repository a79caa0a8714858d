#include <jni.h>

#define NATIVE(result, name, ...) JNIEXPORT result JNICALL Java_Wrappers_##name(JNIEnv *env, jobject self, ##__VA_ARGS__)

NATIVE(jboolean, truth, jint bits) { return (jboolean) bits; }
NATIVE(jbyte, narrowByte, jint bits) { return (jbyte) bits; }
NATIVE(jchar, narrowChar, jint bits) { return (jchar) bits; }
NATIVE(jshort, narrowShort, jint bits) { return (jshort) bits; }
NATIVE(jfloat, halve, jfloat value) { return value / 2; }
NATIVE(jclass, holder) { return self; }
NATIVE(jint, replaced) { return 1; }

NATIVE(jdouble, mixed, jbyte a, jfloat b, jshort c, jdouble d, jchar e, jlong f, jboolean g, jfloat h, jint i, jdouble j,
       jlong k, jdouble l, jint m, jdouble n, jfloat o, jdouble p, jintArray q, jfloat r, jobject s, jdouble t) {
    double all[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, (*env)->GetArrayLength(env, q), r, s == NULL, t};
    double sum = 0;
    for (int index = 0; index < 20; index++) sum += all[index] * (index + 1);
    return sum;
}

NATIVE(jobject, afterCollection, jobject first, jobject second, jboolean collects) {
    if (collects) {
        jclass system = (*env)->FindClass(env, "java/lang/System");
        (*env)->CallStaticVoidMethod(env, system, (*env)->GetStaticMethodID(env, system, "gc", "()V"));
    }
    return first == NULL ? second : NULL;
}

NATIVE(jint, failing, jint value) {
    if (value % 100 == 0) (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/IllegalStateException"), "round");
    return value;
}

NATIVE(jboolean, locked) {
    jclass thread = (*env)->FindClass(env, "java/lang/Thread");
    jmethodID holds = (*env)->GetStaticMethodID(env, thread, "holdsLock", "(Ljava/lang/Object;)Z");
    return (*env)->CallStaticBooleanMethod(env, thread, holds, self);
}

static jint other(JNIEnv *env, jclass self) { return 2; }

NATIVE(void, rebind, jboolean to_other) {
    JNINativeMethod method = {"replaced", "()I", other};
    if (to_other) (*env)->RegisterNatives(env, self, &method, 1);
    else (*env)->UnregisterNatives(env, self);
}
