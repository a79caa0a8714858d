#include <jni.h>

/* Adds one to every step-th element from first, before and after the work, through a pointer taken before it.
   Returns whether the array was neither copied nor moved. */
JNIEXPORT jboolean JNICALL Java_Pinning_pinned(JNIEnv *env, jclass class, jintArray array, jint first, jint step, jobject work) {
    jmethodID run = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, work), "run", "()V");
    jsize length = (*env)->GetArrayLength(env, array);
    jboolean is_copy = JNI_FALSE;
    jint *elements = (*env)->GetPrimitiveArrayCritical(env, array, &is_copy);
    for (jsize i = first; i < length; i += step) elements[i]++;
    (*env)->CallVoidMethod(env, work, run);
    jint *again = elements;
    if (!(*env)->ExceptionCheck(env)) {
        again = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
        (*env)->ReleasePrimitiveArrayCritical(env, array, again, JNI_ABORT);
    }
    for (jsize i = first; i < length; i += step) elements[i]++;
    (*env)->ReleasePrimitiveArrayCritical(env, array, elements, 0);
    return !is_copy && again == elements;
}
