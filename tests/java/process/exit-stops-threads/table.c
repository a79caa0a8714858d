#include <jni.h>
#include <stdlib.h>
#include <unistd.h>

static int *volatile table;

__attribute__((constructor)) static void set_up(void) { table = calloc(1, sizeof *table); }

/* As the destructors of a C++ library's static objects: they run at exit, and take a while. */
__attribute__((destructor)) static void tear_down(void) {
    free(table);
    table = 0;
    usleep(50000);
}

JNIEXPORT jint JNICALL Java_Poller_lookUp(JNIEnv *env, jclass class) {
    usleep(2000);
    return *table;
}
