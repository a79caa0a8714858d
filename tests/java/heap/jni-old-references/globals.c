#include <jni.h>

JNIEXPORT jlong JNICALL Java_Globals_newWeak(JNIEnv *env, jclass class, jobject object) {
    return (jlong) (*env)->NewWeakGlobalRef(env, object);
}

JNIEXPORT jlong JNICALL Java_Globals_newStrong(JNIEnv *env, jclass class, jlong reference) {
    return (jlong) (*env)->NewGlobalRef(env, (jobject) reference);
}

JNIEXPORT void JNICALL Java_Globals_deleteStrong(JNIEnv *env, jclass class, jlong reference) {
    (*env)->DeleteGlobalRef(env, (jobject) reference);
}

JNIEXPORT jobject JNICALL Java_Globals_get(JNIEnv *env, jclass class, jlong reference) {
    return (*env)->NewLocalRef(env, (jobject) reference);
}

JNIEXPORT jboolean JNICALL Java_Globals_isSame(JNIEnv *env, jclass class, jlong first, jlong second) {
    return (*env)->IsSameObject(env, (jobject) first, (jobject) second);
}
