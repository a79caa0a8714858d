#include "mode.h"
#include <jni.h>
#include <pthread.h>

static JavaVM *vm;
static jclass floats;

static void show(JNIEnv *env) { (*env)->CallStaticVoidMethod(env, floats, (*env)->GetStaticMethodID(env, floats, "show", "()V")); }

static void *show_attached(void *unused) {
    JNIEnv *env;
    (*vm)->AttachCurrentThread(vm, (void **) &env, NULL);
    show(env);
    (*vm)->DetachCurrentThread(vm);
    return NULL;
}

JNIEXPORT jboolean JNICALL Java_Floats_roundsUpwards(JNIEnv *env, jclass class) {
    volatile double one = 1, three = 3;
    return one / three > 0x1.5555555555555p-2;
}

JNIEXPORT void JNICALL Java_Floats_roundUpwards(JNIEnv *env, jclass class, jboolean on) { fesetround(on ? FE_UPWARD : FE_TONEAREST); }

/* As an audio or numeric library does around its work. Its thread inherits the mode. Gives whether that has lasted. */
JNIEXPORT jboolean JNICALL Java_Floats_callWithChangedMode(JNIEnv *env, jclass class) {
    (*env)->GetJavaVM(env, &vm);
    floats = (*env)->NewGlobalRef(env, class);
    fenv_t before;
    fegetenv(&before);
    flush_to_zero();
    fesetround(FE_UPWARD);
    show(env);
    (*env)->FindClass(env, "Floats$Initialised");
    pthread_t thread;
    pthread_create(&thread, NULL, show_attached, NULL);
    pthread_join(thread, NULL);
    jboolean lasted = Java_Floats_roundsUpwards(env, class);
    fesetenv(&before);
    return lasted;
}
