package helpers;

import com.sun.jdi.*;
import com.sun.jdi.connect.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.*;

/** The steps of a debugger, which extends this. They act on {@code thread}. */
public class Debugging {
    protected static VirtualMachine vm;
    protected static EventRequestManager requests;
    protected static ThreadReference thread;

    /** Connects, and lets the program run until its main class is prepared. */
    protected static ClassType attach(String port, String mainClass) throws Exception {
        AttachingConnector socket = Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(connector -> connector.transport().name().equals("dt_socket")).findFirst().get();
        Map<String, Connector.Argument> where = socket.defaultArguments();
        where.get("hostname").setValue("127.0.0.1");
        where.get("port").setValue(port);
        vm = socket.attach(where);
        requests = vm.eventRequestManager();
        thread = next(VMStartEvent.class).thread();
        ClassPrepareRequest prepare = requests.createClassPrepareRequest();
        prepare.addClassFilter(mainClass);
        return (ClassType) runTo(prepare, ClassPrepareEvent.class).referenceType();
    }

    protected static void say(String text) { System.out.println(text); }
    protected static String at(Location place) { return place.declaringType().name() + "." + place.method().name() + ":" + place.lineNumber(); }
    protected static ClassType type(String name) { return (ClassType) vm.classesByName(name).get(0); }
    protected static Method method(String type, String name) { return type(type).methodsByName(name).get(0); }
    protected static long number(Value value) { return ((PrimitiveValue) value).longValue(); }
    protected static Value field(ClassType type, String name) { return type.getValue(type.fieldByName(name)); }

    protected static Value field(Value object, String name) {
        ObjectReference reference = (ObjectReference) object;
        return reference.getValue(reference.referenceType().fieldByName(name));
    }

    protected static Value local(int depth, String name) throws Exception {
        return thread.frame(depth).getValue(thread.frame(depth).visibleVariableByName(name));
    }

    protected static void set(int depth, String name, Value value) throws Exception {
        thread.frame(depth).setValue(thread.frame(depth).visibleVariableByName(name), value);
    }

    protected static int depthOf(String method) throws Exception {
        int depth = 0;
        while (!thread.frame(depth).location().method().name().equals(method)) depth++;
        return depth;
    }

    /** The program's own frames. */
    protected static String stack() throws Exception {
        StringJoiner frames = new StringJoiner(" < ");
        for (StackFrame frame : thread.frames()) {
            if (frame.location().declaringType().name().matches("[\\w$]+") && frame.location().lineNumber() > 0) frames.add(at(frame.location()));
        }
        return frames.toString();
    }

    protected static <E extends Event> E next(Class<E> kind) throws Exception {
        EventSet events = vm.eventQueue().remove(120_000);
        if (events == null) throw new AssertionError("no " + kind.getSimpleName());
        return kind.cast(events.iterator().next());
    }

    /** Lets the program run until the request fires once. */
    protected static <E extends Event> E runTo(EventRequest request, Class<E> kind) throws Exception {
        request.enable();
        vm.resume();
        E event = next(kind);
        requests.deleteEventRequest(request);
        return event;
    }

    protected static void runTo(String type, String name) throws Exception {
        thread = runTo(requests.createBreakpointRequest(method(type, name).location()), BreakpointEvent.class).thread();
    }

    protected static String step(int depth) throws Exception {
        return at(runTo(requests.createStepRequest(thread, StepRequest.STEP_LINE, depth), StepEvent.class).location());
    }

    /** Lets the program run until it has set the flag. */
    protected static void runUntil(ClassType type, String flag) throws Exception {
        vm.resume();
        while (!((BooleanValue) field(type, flag)).value()) Thread.sleep(10);
    }

    protected static void finish() throws Exception {
        vm.resume();
        next(VMDeathEvent.class);
        say("the VM ended");
    }
}
