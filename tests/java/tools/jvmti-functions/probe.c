#include <jvmti.h>
#include <stdio.h>
#include <string.h>

static jvmtiEnv *ti;
static jclass subject;

#define TRY(function, ...) (*ti)->function(ti, __VA_ARGS__)
#define TI(function, ...) check(#function, TRY(function, __VA_ARGS__))
#define FAILS(function, ...) SAY("%s gives %d", #function, TRY(function, __VA_ARGS__))
#define SAY(...) (printf(__VA_ARGS__), puts(""), fflush(stdout))

static void check(const char *function, jvmtiError error) { if (error) SAY("%s: error %d", function, error); }
static char *name_of(jmethodID method) { char *text = ""; TI(GetMethodName, method, &text, NULL, NULL); return text; }
static char *thread_name(jthread thread) { jvmtiThreadInfo info = {""}; TI(GetThreadInfo, thread, &info); return info.name; }

static int is_traced(JNIEnv *env, jmethodID method) {
    jclass type;
    TI(GetMethodDeclaringClass, method, &type);
    return (*env)->IsSameObject(env, type, subject) && strcmp(name_of(method), "trace");
}

JNIEXPORT void JNICALL Java_Subject_describe(JNIEnv *env, jclass own, jclass type) {
    subject = (*env)->NewGlobalRef(env, own);
    char *name, *descriptor, *generic;
    jint size, count;
    jlocation start, end;
    jvmtiLocalVariableEntry *variables;
    jmethodID sum = (*env)->GetStaticMethodID(env, type, "sum", "(Ljava/lang/Number;J)D");
    TI(GetMethodName, sum, &name, &descriptor, &generic);
    TI(GetArgumentsSize, sum, &size);
    TI(GetMethodLocation, sum, &start, &end);
    SAY("%s %s %s, %d slots of arguments, from %d to %d", name, descriptor, generic, size, (int) start, (int) end);
    TI(GetLocalVariableTable, sum, &count, &variables);
    for (int i = 0; i < count; i++) {
        jvmtiLocalVariableEntry *it = &variables[i];
        SAY("  %d: %s %s %s, %d bytes", it->slot, it->name, it->signature, it->generic_signature ? it->generic_signature : "-", it->length);
    }
    TI(GetFieldName, type, (*env)->GetFieldID(env, type, "names", "Ljava/util/List;"), &name, &descriptor, &generic);
    TI(GetClassModifiers, type, &size);
    SAY("%s %s %s, in a class with modifiers %#x", name, descriptor, generic, size);

    jthreadGroup *groups;
    jthread *threads;
    jvmtiThreadGroupInfo group;
    TI(GetTopThreadGroups, &count, &groups);
    TI(GetThreadGroupInfo, groups[0], &group);
    SAY("%d top group, %s, of priority %d", count, group.name, group.max_priority);
    jvmtiThreadInfo info;
    TI(GetThreadInfo, NULL, &info);
    TI(GetThreadGroupChildren, info.thread_group, &count, &threads, &size, &groups);
    SAY("the group of %s has %d thread and %d groups", thread_name(threads[0]), count, size);
}

JNIEXPORT void JNICALL Java_Subject_errors(JNIEnv *env, jclass type, jthread unstarted, jthread ended) {
    jint number;
    jlocation place;
    jmethodID method, sum = (*env)->GetStaticMethodID(env, type, "sum", "(Ljava/lang/Number;J)D");
    jrawMonitorID raw;
    char *text;
    TI(GetThreadState, unstarted, &number);
    SAY("unstarted %#x", number);
    TI(GetThreadState, ended, &number);
    SAY("ended %#x", number);
    FAILS(GetFrameCount, ended, &number);
    FAILS(GetFrameCount, type, &number);
    FAILS(GetFrameCount, NULL, NULL);
    FAILS(GetFrameLocation, NULL, 99, &method, &place);
    FAILS(GetFrameLocation, NULL, -1, &method, &place);
    FAILS(GetLocalInt, NULL, 0, 0, &number);
    FAILS(GetLocalInt, NULL, 1, 0, &number);
    FAILS(GetLocalInt, NULL, 1, 99, &number);
    FAILS(GetClassStatus, unstarted, &number);
    FAILS(GetMethodModifiers, NULL, &number);
    FAILS(GetMaxLocals, (*env)->GetStaticMethodID(env, type, "locals", "()V"), &number);
    FAILS(SetBreakpoint, sum, 999);
    FAILS(ClearBreakpoint, sum, 0);
    TI(SetBreakpoint, sum, 0);
    FAILS(SetBreakpoint, sum, 0);
    TI(ClearBreakpoint, sum, 0);
    FAILS(GetSourceDebugExtension, type, &text);
    FAILS(GetSourceFileName, type, &text);
    FAILS(GetSystemProperty, "no.such.property", &text);
    FAILS(SetSystemProperty, "java.library.path", "late");
    FAILS(SetEventNotificationMode, JVMTI_ENABLE, 5, NULL);
    TI(CreateRawMonitor, "raw", &raw);
    FAILS(RawMonitorExit, raw);
    FAILS(RawMonitorWait, raw, 1);
    TI(DestroyRawMonitor, raw);
}

static void JNICALL on_entry(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID method) {
    if (!is_traced(env, method)) return;
    SAY("enter %s", name_of(method));
    if (!strcmp(name_of(method), "fail")) TI(NotifyFramePop, thread, 0);
}

static void JNICALL on_return(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID method, jboolean threw, jvalue result) {
    if (is_traced(env, method)) SAY("exit %s with %d", name_of(method), threw ? -1 : result.i);
}

static void JNICALL on_pop(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID method, jboolean threw) {
    SAY("pop %s, threw %d", name_of(method), threw);
}

static void JNICALL on_step(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID method, jlocation place) {
    if (!strcmp(name_of(method), "traced")) SAY("  step at %d", (int) place);
}

static void JNICALL on_catch(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID method, jlocation place, jobject exception) {
    if (is_traced(env, method)) SAY("caught in %s at %d", name_of(method), (int) place);
}

static void JNICALL on_write(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID method, jlocation place, jclass type,
                             jobject object, jfieldID field, char letter, jvalue value) {
    SAY("write of %c %d in %s at %d", letter, value.i, name_of(method), place < 0 ? 0 : (int) place);
}

JNIEXPORT void JNICALL Java_Subject_trace(JNIEnv *env, jclass type, jboolean on) {
    jthread thread;
    TI(GetCurrentThread, &thread);
    if (on) TI(SetFieldModificationWatch, type, (*env)->GetStaticFieldID(env, type, "total", "I"));
    jvmtiEvent events[] = {JVMTI_EVENT_METHOD_ENTRY, JVMTI_EVENT_METHOD_EXIT, JVMTI_EVENT_FRAME_POP, JVMTI_EVENT_SINGLE_STEP,
                           JVMTI_EVENT_EXCEPTION_CATCH, JVMTI_EVENT_FIELD_MODIFICATION};
    for (int i = 0; i < 6; i++) TI(SetEventNotificationMode, on ? JVMTI_ENABLE : JVMTI_DISABLE, events[i], thread);
    if (on) (*env)->SetStaticIntField(env, type, (*env)->GetStaticFieldID(env, type, "total", "I"), 0);
}

JNIEXPORT void JNICALL Java_Subject_locals(JNIEnv *env, jclass type) {
    jint count;
    jlong big;
    jdouble real;
    jfloat part;
    jobject self;
    TI(GetLocalInstance, NULL, 1, &self);
    TI(GetLocalInt, NULL, 1, 1, &count);
    TI(GetLocalLong, NULL, 1, 2, &big);
    TI(GetLocalDouble, NULL, 1, 4, &real);
    TI(GetLocalFloat, NULL, 1, 6, &part);
    SAY("locals %d %d %d %.1f %.1f", (*env)->IsInstanceOf(env, self, type), count, (int) big, real, part);
    TI(SetLocalInt, NULL, 1, 1, -1);
    TI(SetLocalLong, NULL, 1, 2, 1LL << 40);
    TI(SetLocalDouble, NULL, 1, 4, 0.25);
    TI(SetLocalFloat, NULL, 1, 6, 8);
    FAILS(SetLocalObject, NULL, 1, 7, type);
    TI(SetLocalObject, NULL, 1, 7, (*env)->NewStringUTF(env, "new"));
}

JNIEXPORT void JNICALL Java_Subject_monitors(JNIEnv *env, jclass type, jobject lock, jthread waiter) {
    jvmtiMonitorUsage usage;
    jvmtiMonitorStackDepthInfo *owned;
    jint count;
    TI(GetObjectMonitorUsage, lock, &usage);
    SAY("held %d times by %s, and %s waits", usage.entry_count, thread_name(usage.owner), thread_name(usage.notify_waiters[0]));
    TI(GetOwnedMonitorStackDepthInfo, NULL, &count, &owned);
    SAY("%d monitor, taken at depth %d", count, owned[0].stack_depth);
    TI(GetThreadState, waiter, &count);
    SAY("the waiter's state is %#x", count);
}

JNIEXPORT void JNICALL Java_Subject_stop(JNIEnv *env, jclass type, jthread thread, jobject exception) {
    TI(StopThread, thread, exception);
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag, jlong referrer_class_tag,
                                 jlong size, jlong *tag, jlong *referrer_tag, jint length, void *unused) {
    if (*tag == 5) SAY("element %d has length %d", info->array.index, length);
    return kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT ? JVMTI_VISIT_OBJECTS : 0;
}

static jint JNICALL on_array(jlong class_tag, jlong size, jlong *tag, jint length, jvmtiPrimitiveType type, const void *elements, void *unused) {
    SAY("tag %d, type %c, last %d", (int) *tag, type, ((const jint *) elements)[length - 1]);
    *tag = 6;
    return 0;
}

JNIEXPORT void JNICALL Java_Subject_reach(JNIEnv *env, jclass type, jobject root, jobject tagged) {
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_reference, .array_primitive_value_callback = on_array};
    jlong tag;
    TI(SetTag, tagged, 5);
    TI(FollowReferences, 0, NULL, root, &callbacks, NULL);
    TI(GetTag, tagged, &tag);
    SAY("the tag is now %d", (int) tag);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    (*vm)->GetEnv(vm, (void **) &ti, JVMTI_VERSION_1_2);
    jvmtiCapabilities wanted = {
        .can_access_local_variables = 1, .can_generate_breakpoint_events = 1, .can_generate_method_entry_events = 1,
        .can_generate_method_exit_events = 1, .can_generate_frame_pop_events = 1, .can_generate_single_step_events = 1,
        .can_generate_exception_events = 1, .can_generate_field_modification_events = 1, .can_get_source_debug_extension = 1,
        .can_get_monitor_info = 1, .can_get_owned_monitor_stack_depth_info = 1, .can_signal_thread = 1, .can_tag_objects = 1};
    TI(AddCapabilities, &wanted);
    jvmtiEventCallbacks callbacks = {.MethodEntry = on_entry, .MethodExit = on_return, .FramePop = on_pop, .SingleStep = on_step,
                                     .ExceptionCatch = on_catch, .FieldModification = on_write};
    TI(SetEventCallbacks, &callbacks, sizeof callbacks);
    return JNI_OK;
}
