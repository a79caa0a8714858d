import java.lang.instrument.*;
import java.lang.reflect.*;
import java.nio.file.*;
import java.util.*;

public class Looker {
    static Instrumentation instrumentation;
    static String built;

    public static void premain(String options, Instrumentation given) { instrumentation = given; }

    static class Heir extends Target<Integer> { Heir() { super(0); } }

    static void redefine(String version) {
        try {
            instrumentation.redefineClasses(new ClassDefinition(Target.class, Files.readAllBytes(Paths.get(built, version, "Target.class"))));
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    static String note(AnnotatedElement element) {
        Note note = element.getAnnotation(Note.class);
        return String.join(" ", note.value(), "" + note.number(), Arrays.toString(note.kinds()), note.inner().value(), note.unit().name());
    }

    static String use(AnnotatedType type) { return type.isAnnotationPresent(Use.class) ? type.getAnnotation(Use.class).value() : "-"; }

    static String place(StackTraceElement frame) { return frame.getMethodName() + " " + frame.getFileName() + ":" + frame.getLineNumber(); }

    static void show() throws Exception {
        Field field = Target.class.getField("field");
        System.out.println(note(Target.class) + ", " + use(Target.class.getAnnotatedSuperclass()));
        System.out.println(note(field) + ", " + use(field.getAnnotatedType()));
        Method method = Target.class.getMethod("method", List.class);
        for (Executable member : new Executable[] {method, Target.class.getConstructor(int.class)}) {
            Parameter parameter = member.getParameters()[0];
            System.out.println(note(member) + ", " + note(parameter) + ", " + parameter.getName() + ", " + member.toGenericString());
        }
        System.out.println(use(method.getAnnotatedReturnType()) + ", " + use(method.getAnnotatedExceptionTypes()[0]));
    }

    public static void main(String[] args) throws Exception {
        built = args[0];
        show();
        Method early = Target.class.getMethod("untouched");
        System.out.println("inherited: " + note(Heir.class.getMethod("method", List.class)));
        Throwable before = Target.make();
        Throwable npe = null;
        try { Target.length(null); } catch (NullPointerException e) { npe = e; }
        Throwable inOldCode = Target.around(() -> {
            redefine("second");
            System.out.println("own thread " + place(Thread.currentThread().getStackTrace()[2]));
            System.out.println("thrown " + place(new Throwable().getStackTrace()[1]));
            java.lang.management.ThreadInfo info = java.lang.management.ManagementFactory.getThreadMXBean().getThreadInfo(new long[] {Thread.currentThread().getId()}, true, false)[0];
            System.out.println("locked " + place(info.getLockedMonitors()[0].getLockedStackFrame()));
        });
        System.out.println("old code " + place(inOldCode.getStackTrace()[0]));
        System.out.println("before " + place(before.getStackTrace()[0]));
        System.out.println("npe " + npe.getMessage());
        System.out.println("new code " + place(Target.make().getStackTrace()[0]));
        show();
        System.out.println("inherited: " + note(Heir.class.getMethod("method", List.class)));
        System.out.println("taken before: " + note(early));
        redefine("first");
        show();
    }
}
