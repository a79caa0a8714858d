import com.sun.jdi.*;
import com.sun.jdi.request.*;

public class Debugger extends helpers.Debugging {
    public static void main(String[] args) throws Exception {
        ClassType desk = attach(args[0], "Desk");
        runTo("Desk", "nap");
        ThreadReference guest = thread;
        say(guest.name() + " is virtual " + guest.isVirtual() + " at " + stack() + ", hours " + local(0, "hours"));
        for (int i = 0; i < 2; i++) say("over " + step(StepRequest.STEP_OVER) + ", rested " + local(0, "rested"));
        set(0, "rested", vm.mirrorOf(20));
        say("out " + step(StepRequest.STEP_OUT));

        runTo("Desk", "pause");
        thread = guest;
        int visit = depthOf("visit");
        say("parked at " + stack() + ", waits " + (guest.status() == ThreadReference.THREAD_STATUS_WAIT));
        say("name " + local(visit, "name") + ", rested " + local(visit, "rested"));
        guest.suspend();
        runUntil(desk, "waiting");
        Thread.sleep(100);
        say("suspended " + guest.isSuspended() + ", served " + field(desk, "served"));
        finish();
    }
}
