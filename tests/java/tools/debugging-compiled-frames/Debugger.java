import com.sun.jdi.*;

public class Debugger extends helpers.Debugging {
    public static void main(String[] args) throws Exception {
        ClassType mill = attach(args[0], "Mill");
        runUntil(mill, "warm");
        for (int look = 0; look < 3; look++) {
            if (look > 0) vm.resume();
            suspendIn("sleepWhenWarm", ThreadReference.THREAD_STATUS_SLEEPING);
            int fill = depthOf("fill");
            long round = number(local(fill, "round"));
            Value sack = local(fill, "sack");
            say(stack() + ", moisture " + local(fill, "moisture") + ", name " + local(fill + 1, "name"));
            say("unused fits " + (number(local(fill, "unused")) == 3 * round) + ", weight fits " + (number(field(sack, "weight")) == round));
            say("one sack " + sack.equals(local(fill, "sack")) + ", locked " + thread.ownedMonitors().contains(sack));
        }
        int fill = depthOf("fill");
        ObjectReference inner = (ObjectReference) field(local(fill, "sack"), "inner");
        inner.setValue(inner.referenceType().fieldByName("weight"), vm.mirrorOf(30));
        set(fill, "moisture", vm.mirrorOf(400f));
        set(fill + 1, "name", vm.mirrorOf("changed"));

        runUntil(mill, "halt");
        vm.suspend();
        // A loop without a call, which is between two of its statements.
        long i = number(local(0, "i")), sum = number(local(0, "sum"));
        say(thread.frame(0).location().method().name() + ", sum fits " + (sum == i * (i - 1) / 2 || sum == i * (i + 1) / 2));
        set(0, "done", vm.mirrorOf(true));
        finish();
    }

    static void suspendIn(String method, int status) throws Exception {
        for (vm.suspend(); thread.status() != status || !stack().contains(method); vm.suspend()) {
            vm.resume();
            Thread.sleep(3);
        }
    }
}
