#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <jni.h>
#include <pthread.h>
#include <unistd.h>

/* When preloaded, it refuses every thread once the file exists. */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *), void *argument) {
    if (access("refuse-threads", F_OK) == 0) {
        usleep(100);
        return EAGAIN;
    }
    __typeof__(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");
    return real(thread, attributes, start, argument);
}

static volatile jboolean is_pinned;

JNIEXPORT void JNICALL Java_Scarcity_pinForAWhile(JNIEnv *env, jclass class, jbyteArray array) {
    void *elements = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    is_pinned = JNI_TRUE;
    usleep(500000);
    (*env)->ReleasePrimitiveArrayCritical(env, array, elements, 0);
}

JNIEXPORT jboolean JNICALL Java_Scarcity_isPinned(JNIEnv *env, jclass class) {
    return is_pinned;
}
