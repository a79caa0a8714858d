#define _GNU_SOURCE
#include <dlfcn.h>
#include <jni.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static char messages[4096];

static jint JNICALL keep(FILE *stream, const char *format, va_list values) {
    size_t used = strlen(messages);
    return vsnprintf(messages + used, sizeof messages - used, format, values);
}

/* host LIBJVM CLASS_PATH_OPTION MEGABYTE: takes 16 MB at that address, as a C heap would, and then starts a VM. */
int main(int count, char **words) {
    setvbuf(stdout, NULL, _IONBF, 0);
    mmap((void *) (atol(words[3]) << 20), 16 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    void *library = dlopen(words[1], RTLD_NOW);
    jint (*create)(JavaVM **, void **, void *) = dlsym(library, "JNI_CreateJavaVM");
    jint (*created)(JavaVM **, jsize, jsize *) = dlsym(library, "JNI_GetCreatedJavaVMs");
    JavaVM *vm;
    JNIEnv *env;
    JavaVMOption options[] = {{"vfprintf", keep}, {"-Xmx32m"}, {words[2]}, {"-X100%s"}};
    JavaVMInitArgs args = {JNI_VERSION_1_8, 4, options, JNI_FALSE};
    if (count > 4) {
        jint status = create(&vm, (void **) &env, &args);
        printf("refused %d, through the hook %d\n", status, strstr(messages, "Unrecognized option: -X100%s") != NULL);
        return 0;
    }
    args.version = 0x7fff0000;
    printf("an unknown version %d\n", create(&vm, (void **) &env, &args));
    args = (JavaVMInitArgs) {JNI_VERSION_1_8, 3, options, JNI_FALSE};
    if (create(&vm, (void **) &env, &args) != JNI_OK) return printf("%s", messages), 1;
    jclass guest = (*env)->FindClass(env, "Guest");
    (*env)->CallStaticVoidMethod(env, guest, (*env)->GetStaticMethodID(env, guest, "work", "()V"));
    printf("destroyed while attached %d\n", (*vm)->DestroyJavaVM(vm));
    jsize left = -1;
    created(&vm, 1, &left);
    printf("VMs %d, another is refused %d\n", left, create(&vm, (void **) &env, &args) != JNI_OK);
    return dlclose(library);
}
