#include <jni.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

static JavaVM *vm;
static jclass ending;
static pthread_t early, late;
static sem_t attached, stop;

static void release(const char *who) {
    JNIEnv *env;
    int found = (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_1_6);
    int status = (*vm)->AttachCurrentThread(vm, (void **) &env, NULL);
    printf("%s: GetEnv %d, attach %d\n", who, found, status);
    if (status == JNI_OK) (*env)->CallStaticVoidMethod(env, ending, (*env)->GetStaticMethodID(env, ending, "release", "()V"));
}

static void *attach_early(void *unused) {
    JNIEnv *env;
    (*vm)->AttachCurrentThreadAsDaemon(vm, (void **) &env, NULL);
    sem_post(&attached);
    sem_wait(&stop);
    (*vm)->DetachCurrentThread(vm);
    return NULL;
}

static void *attach_late(void *unused) {
    release("late thread");
    return NULL;
}

static void join_threads(void) {
    sem_post(&stop);
    pthread_join(early, NULL);
    pthread_create(&late, NULL, attach_late, NULL);
    pthread_join(late, NULL);
    puts("joined");
}

static void tear_down(void) { release("destructor"); }

JNIEXPORT void JNICALL Java_Ending_setUp(JNIEnv *env, jclass class, jboolean with_threads) {
    (*env)->GetJavaVM(env, &vm);
    ending = (*env)->NewGlobalRef(env, class);
    atexit(tear_down);
    if (!with_threads) return;
    sem_init(&attached, 0, 0);
    sem_init(&stop, 0, 0);
    pthread_create(&early, NULL, attach_early, NULL);
    sem_wait(&attached);
    atexit(join_threads);
}
