import com.sun.tools.hat.internal.model.*;
import com.sun.tools.hat.internal.parser.Reader;
import java.lang.reflect.Array;
import java.util.*;

/** Prints what the parser of JDK 8's jhat finds of Subject in each dump. It prints its own warnings too. */
public class Inspect {
    static String show(JavaThing thing) {
        if (thing instanceof JavaValueArray) {
            Object elements = ((JavaValueArray) thing).getElements();
            int length = Array.getLength(elements);
            Object last = length == 0 ? "" : Array.get(elements, length - 1);
            return length + " of " + elements.getClass().getComponentType() + " to " + (last instanceof Character ? "#" + (int) (Character) last : last);
        }
        if (thing instanceof JavaObjectArray) {
            JavaThing[] elements = ((JavaObjectArray) thing).getElements();
            return elements.length + " from " + show(elements[0]) + " to " + show(elements[elements.length - 1]);
        }
        if (thing instanceof JavaChar) return "#" + (int) thing.toString().charAt(0);
        return thing instanceof JavaObject ? "a " + ((JavaObject) thing).getClazz().getName() : String.valueOf(thing);
    }

    public static void main(String[] files) throws Exception {
        for (String file : files) {
            Snapshot snapshot = Reader.readFile(file, true, 0);
            snapshot.resolve(false);
            JavaClass subject = snapshot.findClass("Subject");
            JavaObject values = (JavaObject) subject.getStaticField("VALUES");
            for (String name : "inherited z b c s i f d nothing self".split(" ")) System.out.println("> " + name + " " + show(values.getField(name)));
            System.out.println("> static " + subject.getStaticField("SMALL"));
            for (JavaThing array : ((JavaObjectArray) subject.getStaticField("ARRAYS")).getElements()) System.out.println("> " + show(array));
            JavaClass foreign = (JavaClass) subject.getStaticField("foreign");
            System.out.println("> " + foreign.getName() + " of " + show(foreign.getLoader()));
            System.out.println("> dead: " + snapshot.findClass("Subject$Dead").getInstancesCount(false));
            Set<String> holders = new TreeSet<>();
            for (Root root : snapshot.getRootsArray()) {
                JavaThing held = snapshot.findThing(root.getId());
                if (root.getType() != Root.JAVA_LOCAL || !(held instanceof JavaObject) || !show(held).equals("a Subject$Local")) continue;
                StackFrame[] frames = root.getStackTrace().getFrames();
                StackFrame frame = frames[frames.length - 1];
                holders.add(show(root.getReferer()) + " in " + frame.getClassName() + "." + frame.getMethodName() + ":" + frame.getLineNumber());
            }
            System.out.println("> local of " + holders);
        }
    }
}
