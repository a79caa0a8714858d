import java.lang.instrument.*;
import java.security.*;
import java.util.*;
import org.objectweb.asm.*;

public class Alterer implements ClassFileTransformer {
    static Instrumentation instrumentation;
    static final Map<String, String> WANTED = new HashMap<>();
    static volatile Object sink;
    static int number = 5;

    public static void premain(String options, Instrumentation given) {
        WANTED.put("java/lang/invoke/InnerClassLambdaMetafactory", "buildCallSite");
        WANTED.put("java/math/BigInteger", "montgomerySquare");
        (instrumentation = given).addTransformer(new Alterer(), true);
        for (Class<?> loaded : given.getAllLoadedClasses()) {
            if (WANTED.containsKey(loaded.getName().replace('.', '/'))) retransform(loaded);
        }
    }

    static void retransform(Class<?> type) {
        try {
            instrumentation.retransformClasses(type);
        } catch (UnmodifiableClassException e) {
            System.out.println(e);
        }
    }

    @Override public byte[] transform(ClassLoader loader, String type, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        String wanted = WANTED.get(type);
        if (wanted == null) return null;
        ClassWriter writer = new ClassWriter(0);
        new ClassReader(bytes).accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
                MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
                return !name.equals(wanted) ? next : new MethodVisitor(Opcodes.ASM9, next) {
                    @Override public void visitCode() {
                        super.visitCode();
                        visitMethodInsn(Opcodes.INVOKESTATIC, "Hook", "hit", "()V", false);
                    }
                };
            }
        }, 0);
        return writer.toByteArray();
    }

    static int count(int times, Runnable work) {
        Hook.hits = 0;
        Hook.thread = Thread.currentThread();
        for (int i = 0; i < times; i++) work.run();
        Hook.thread = null;
        return Hook.hits;
    }

    /** The work is compiled before the method is changed. */
    static void alter(Class<?> type, String method, Runnable work) {
        count(20_000, work);
        WANTED.put(type.getName().replace('.', '/'), method);
        retransform(type);
        work.run();
        System.out.println(method + " " + count(20_000, work));
        WANTED.clear();
        retransform(type);
    }

    public static void main(String[] args) {
        Runnable lambda = () -> { Runnable inner = () -> {}; };
        System.out.println("lambda factory " + count(3, lambda));
        java.math.BigInteger modulus = java.math.BigInteger.ONE.shiftLeft(127).subtract(java.math.BigInteger.ONE);
        System.out.println("changed as it loaded " + (count(1, () -> modulus.shiftRight(1).modPow(modulus, modulus)) > 100));
        alter(Long.class, "rotateLeft", () -> number += Long.rotateLeft(number, 3));
        alter(Object.class, "<init>", () -> sink = new Object());
        alter(StringBuilder.class, "append", () -> sink = number + "!");
    }
}
