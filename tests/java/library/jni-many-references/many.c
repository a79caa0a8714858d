#include <jni.h>
#include <stdlib.h>

#define J(function, ...) (*env)->function(env __VA_OPT__(,) __VA_ARGS__)

static void collect(JNIEnv *env) {
    jclass system = J(FindClass, "java/lang/System");
    J(CallStaticVoidMethod, system, J(GetStaticMethodID, system, "gc", "()V"));
}

JNIEXPORT jlong JNICALL Java_Many_holdLocals(JNIEnv *env, jclass class, jobject object, jint count) {
    jobject first = J(NewStringUTF, "first"), last = NULL;
    for (jint i = 0; i < count; i++) last = J(NewLocalRef, object);
    collect(env);
    return J(GetStringLength, first) + J(GetStringLength, last) + J(GetObjectRefType, last);
}

/* Every second one is the only reference to a new string. */
JNIEXPORT jlong JNICALL Java_Many_holdGlobals(JNIEnv *env, jclass class, jobject object, jint count, jboolean weak) {
    jobject *all = malloc(count * sizeof *all);
    for (jint i = 0; i < count; i++) {
        jobject local = i % 2 ? J(NewStringUTF, "new") : J(NewLocalRef, object);
        all[i] = weak ? J(NewWeakGlobalRef, local) : J(NewGlobalRef, local);
        J(DeleteLocalRef, local);
    }
    collect(env);
    jlong sum = J(GetObjectRefType, all[0]);
    for (jint i = 0; i < count; i++) {
        if (!J(IsSameObject, all[i], NULL)) sum += J(GetStringLength, all[i]);
        weak ? J(DeleteWeakGlobalRef, all[i]) : J(DeleteGlobalRef, all[i]);
    }
    free(all);
    return sum;
}

/* Replaces a few locals in a scattered order, or from inside frames. */
JNIEXPORT jlong JNICALL Java_Many_juggle(JNIEnv *env, jclass class, jobjectArray texts, jint steps, jboolean frames) {
    jobject held[16] = {0};
    jlong sum = 0;
    for (unsigned i = 0, random = 1; i < steps; i++, random = random * 1103515245 + 12345) {
        jobject *place = &held[random >> 28];
        if (*place) sum += J(GetStringLength, *place);
        if (frames) J(PushLocalFrame, 2);
        jobject next = J(GetObjectArrayElement, texts, i % 7 % 3);
        J(DeleteLocalRef, *place);
        *place = frames ? J(PopLocalFrame, next) : next;
    }
    return sum;
}
