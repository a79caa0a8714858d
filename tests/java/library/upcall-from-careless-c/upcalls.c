#include <fenv.h>
#include <jni.h>
#include <pthread.h>
#include <stdbool.h>

static JavaVM *vm;
static void (*callback)(int);
static pthread_key_t key;

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *given, void *unused) {
    vm = given;
    return JNI_VERSION_1_8;
}

static void at_thread_exit(void *unused) {
    JNIEnv *env;
    (*vm)->AttachCurrentThread(vm, (void **) &env, NULL);
    callback(3);
    (*vm)->DetachCurrentThread(vm);
}

static void *own_thread(void *unused) {
    pthread_setspecific(key, &key);
    callback(2);
    return NULL;
}

bool call_back(void (*given)(int)) {
    callback = given;
    fesetround(FE_UPWARD);
    callback(1);
    pthread_t thread;
    pthread_key_create(&key, at_thread_exit);
    pthread_create(&thread, NULL, own_thread, NULL);
    pthread_join(thread, NULL);
    volatile double one = 1, three = 3;
    volatile bool lasted = one / three > 0x1.5555555555555p-2;
    fesetround(FE_TONEAREST);
    return lasted;
}
