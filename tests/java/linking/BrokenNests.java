// A false claim to a nest is an error on JDK 11. On later JDKs it makes the class its own host.
//: jdks 11 17 21 25
//: modes tiered
import static helpers.ClassFiles.bytesOf;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import helpers.Steps.Step;
import java.util.Arrays;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;

class NestTop {
    static class Good {}

    static class Left {}
}

class NestTwo {}

public class BrokenNests {
    /** Defines the nest's classes, each as `edit` rewrites the text of its file. Null hides a class. */
    static class Editor extends ClassLoader {
        final BinaryOperator<String> edit;

        Editor(BinaryOperator<String> edit) {
            super(null);
            this.edit = edit;
        }

        protected Class<?> findClass(String name) throws ClassNotFoundException {
            String text;
            try {
                text = edit.apply(name, new String(bytesOf(name), ISO_8859_1));
            } catch (Exception e) {
                throw new AssertionError(e);
            }
            if (text == null) throw new ClassNotFoundException(name);
            return defineClass(name, text.getBytes(ISO_8859_1), 0, text.length());
        }
    }

    static void show(String label, Step step) {
        try {
            System.out.println(label + ": " + step.run());
        } catch (Throwable t) {
            System.out.println(label + ": " + t + ", caused by " + t.getCause());
        }
    }

    static void trial(String title, BinaryOperator<String> edit) throws Exception {
        System.out.println("== " + title);
        Editor loader = new Editor(edit);
        Class<?> good = loader.loadClass("NestTop$Good");
        show("host", good::getNestHost);
        show("members", () -> Arrays.stream(good.getNestMembers()).map(Class::getName).sorted().collect(Collectors.toList()));
        show("mate of the host", () -> good.isNestmateOf(loader.loadClass("NestTop")));
    }

    public static void main(String[] args) throws Exception {
        trial("sound", (name, text) -> text);
        trial("missing host", (name, text) -> name.equals("NestTop") ? null : text);
        trial("missing member", (name, text) -> name.endsWith("Left") ? null : text);
        trial("host without members", (name, text) -> text.replace("NestMembers", "NestNothing"));
        trial("member without a host", (name, text) -> name.endsWith("Left") ? text.replace("NestHost", "NestLost") : text);
        trial("member with another host",
                (name, text) -> name.endsWith("Left") ? text.replace("\0\7NestTop", "\0\7NestTwo") : text);
    }
}
