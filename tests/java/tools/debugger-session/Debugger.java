import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.nio.file.*;
import java.util.*;

public class Debugger extends helpers.Debugging {
    public static void main(String[] args) throws Exception {
        ClassType shop = attach(args[0], "Shop");
        say("prepared " + shop.name() + " from " + shop.sourceName() + " on " + thread.name());

        // The breakpoint is set while the loop runs, long after it became hot.
        runUntil(shop, "warm");
        Thread.sleep(200);
        BreakpointRequest hot = requests.createBreakpointRequest(method("Shop", "weigh").location());
        hot.enable();
        next(BreakpointEvent.class);
        requests.deleteEventRequest(hot);
        say("stopped at " + stack());
        long i = number(local(1, "i"));
        say("caller: name " + local(1, "name") + ", half " + local(1, "half") + ", stop " + local(1, "stop") + ", sum fits i " + (number(local(1, "sum")) == i * i));
        say("callee: factor " + local(0, "factor") + ", same item " + local(0, "item").equals(local(1, "item")) + ", id fits i " + (number(field(local(0, "item"), "id")) == i));
        say("monitors " + thread.ownedMonitors().size() + " " + thread.ownedMonitors().get(0).referenceType().name() + " taken at depth " + thread.ownedMonitorsAndFrames().get(0).stackDepth());
        say("over " + step(StepRequest.STEP_OVER) + ", weight fits i " + (number(local(0, "weight")) == 2 * i));
        say("out " + step(StepRequest.STEP_OUT));
        for (int n = 0; n < 4; n++) say("over " + step(StepRequest.STEP_OVER));
        say("into " + step(StepRequest.STEP_INTO) + ", one round later " + (number(local(1, "i")) == i + 1));

        ObjectReference item = (ObjectReference) local(0, "item");
        int alone = ObjectReference.INVOKE_SINGLE_THREADED;
        say("invoked " + item.invokeMethod(thread, method("Shop$Item", "label"), Arrays.asList(vm.mirrorOf("stock "), vm.mirrorOf(3)), alone));
        say("constructed " + field(type("Shop$Item").newInstance(thread, method("Shop$Item", "<init>"), Arrays.asList(vm.mirrorOf(99L)), alone), "id"));
        try {
            type("Shop").invokeMethod(thread, method("Shop", "refuse"), Arrays.asList(vm.mirrorOf("asked")), alone);
        } catch (InvocationException e) {
            say("invocation threw " + e.exception().referenceType().name() + " " + field(e.exception(), "detailMessage"));
        }
        type("java.lang.System").invokeMethod(thread, method("java.lang.System", "gc"), Collections.<Value>emptyList(), alone);
        say("after a collection: same item " + item.equals(local(0, "item")) + ", stock " + field(item, "stock"));
        set(1, "stop", vm.mirrorOf(true));
        set(1, "half", vm.mirrorOf(2.25));
        set(1, "name", vm.mirrorOf("changed"));

        runTo("Shop", "pause");
        say("instances of Item " + type("Shop$Item").instances(0).contains(shop.getValue(shop.fieldByName("kept"))));
        Field stock = type("Shop$Item").fieldByName("stock");
        WatchpointEvent read = runTo(requests.createAccessWatchpointRequest(stock), AccessWatchpointEvent.class);
        say("read " + read.valueCurrent() + " at " + at(read.location()));
        ModificationWatchpointEvent write = runTo(requests.createModificationWatchpointRequest(stock), ModificationWatchpointEvent.class);
        say("write " + write.valueCurrent() + " -> " + write.valueToBe() + " at " + stack());

        ExceptionEvent caught = runTo(requests.createExceptionRequest(type("java.lang.IllegalStateException"), true, false), ExceptionEvent.class);
        say("thrown " + field(caught.exception(), "detailMessage") + " at " + at(caught.location()) + ", caught at " + at(caught.catchLocation()));
        ((ObjectReference) shop.getValue(shop.fieldByName("kept"))).setValue(stock, vm.mirrorOf(40));

        runTo("Shop", "pause");
        runTo("Tax", "rate");
        vm.redefineClasses(Collections.singletonMap(type("Tax"), Files.readAllBytes(Paths.get(args[1]))));
        say("swapped; the running frame is obsolete " + thread.frame(0).location().method().isObsolete());
        thread.popFrames(thread.frame(0));
        say("popped to " + stack());
        say("into " + step(StepRequest.STEP_INTO) + ", item " + local(0, "item"));
        say("over " + step(StepRequest.STEP_OVER) + ", raised " + local(0, "raised"));
        MethodExitRequest exit = requests.createMethodExitRequest();
        exit.addClassFilter("Tax");
        say("returns " + runTo(exit, MethodExitEvent.class).returnValue());

        runTo("Shop", "pause");
        runTo("Tax", "rate");
        thread.forceEarlyReturn(vm.mirrorOf(77));
        ExceptionEvent uncaught = runTo(requests.createExceptionRequest(type("java.lang.IllegalStateException"), false, true), ExceptionEvent.class);
        say("thrown " + field(uncaught.exception(), "detailMessage") + " on " + uncaught.thread().name() + ", caught at " + uncaught.catchLocation());
        finish();
    }
}
