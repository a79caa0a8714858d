#include <jni.h>
#include <semaphore.h>
#include <unistd.h>

static sem_t entered, released;

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved) {
    sem_init(&entered, 0, 0);
    sem_init(&released, 0, 0);
    return JNI_VERSION_1_8;
}

JNIEXPORT void JNICALL Java_CriticalWait_hold(JNIEnv *env, jclass class, jintArray array) {
    jint *elements = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    sem_post(&entered);
    sem_wait(&released);
    elements[0]++;
    (*env)->ReleasePrimitiveArrayCritical(env, array, elements, 0);
}

JNIEXPORT void JNICALL Java_CriticalWait_awaitEntry(JNIEnv *env, jclass class) { sem_wait(&entered); }

JNIEXPORT void JNICALL Java_CriticalWait_release(JNIEnv *env, jclass class) { sem_post(&released); }

JNIEXPORT void JNICALL Java_CriticalWait_increment(JNIEnv *env, jclass class, jintArray array) {
    jint *elements = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    usleep(500);
    elements[0]++;
    (*env)->ReleasePrimitiveArrayCritical(env, array, elements, 0);
}
