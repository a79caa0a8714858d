import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.*;

public class Debugger extends helpers.Debugging {
    public static void main(String[] args) throws Exception {
        ClassType corners = attach(args[0], "Corners");
        say("hits " + race());
        say("variables " + thread.frame(0).visibleVariables());

        runTo(requests.createModificationWatchpointRequest(corners.fieldByName("port")), WatchpointEvent.class);
        say("in an initialiser " + step(StepRequest.STEP_OVER) + " " + step(StepRequest.STEP_OVER));
        runTo("Corners", "make");
        StepRequest into = requests.createStepRequest(thread, StepRequest.STEP_LINE, StepRequest.STEP_INTO);
        into.addClassFilter("Corners*");
        say("into " + at(runTo(into, StepEvent.class).location()));

        ClassPrepareRequest id = requests.createClassPrepareRequest();
        id.addClassFilter("Corners$Id");
        runTo(id, ClassPrepareEvent.class);
        runTo("Corners$Id", "hashCode");
        say("under a record " + stack());

        runTo("Corners", "held");
        List<ThreadReference> waiting = new ArrayList<>(vm.allThreads());
        waiting.removeIf(other -> !other.name().matches("blocked|waiter"));
        waiting.sort(Comparator.comparing(ThreadReference::name));
        waiting.forEach(ThreadReference::suspend);
        runTo("Corners", "freed");
        for (ThreadReference other : waiting) {
            say(other.name() + " runs " + (other.status() == ThreadReference.THREAD_STATUS_RUNNING) + ", owns " + other.ownedMonitors().size());
            other.resume();
        }
        finish();
    }

    /** Sets a breakpoint while only the thread that prepares the class is stopped, and counts its hits. */
    static int race() throws Exception {
        ClassPrepareRequest prepare = requests.createClassPrepareRequest();
        prepare.addClassFilter("Corners$Job");
        prepare.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
        ThreadReference preparer = runTo(prepare, ClassPrepareEvent.class).thread();
        Thread.sleep(50);
        BreakpointRequest job = requests.createBreakpointRequest(method("Corners$Job", "run").location());
        job.setSuspendPolicy(EventRequest.SUSPEND_NONE);
        job.enable();
        requests.createBreakpointRequest(method("Corners", "raced").location()).enable();
        preparer.resume();
        int hits = 0;
        while (next(BreakpointEvent.class).request() == job) hits++;
        return hits;
    }
}
