import java.io.IOException;
import java.nio.file.*;
import java.util.*;
import java.util.stream.Collectors;

/** Writes object-oriented programs to Seeds.java, for `Generated` to run. Arguments: the first seed, and how many. */
public class Generator {
    private final Dice dice;
    private final Hierarchy types;
    private final List<Expressions.Helper> helpers = new ArrayList<>();
    private final StringBuilder text = new StringBuilder();

    Generator(long seed) {
        dice = new Dice(seed);
        types = new Hierarchy(dice);
    }

    /** Starts a method that has the parameters `x` and `a`. */
    private Statements method(Expressions.Rank rank, Type receiver) {
        dice.redrawBiases();
        Statements method = new Statements(dice, types, helpers, rank);
        method.numbers.add("x");
        method.scope.add(new Value("a", Type.OBJECT, Value.Role.CONSTANT, true));
        if (receiver != null) {
            Value self = Value.result("this", receiver);
            method.scope.add(receiver == types.late ? self.castTo(receiver.parent) : self);
        }
        return method;
    }

    private String body(Statements method, String start, int statements, int depth, Type result) {
        String work = start + method.sequence(statements, depth);
        if (result == Type.INT) {
            return "{\nint y = x;\n" + work + "return y + " + method.number(1) + ";\n}\n";
        }
        return "{\nint y = x;\n" + work + "total += y;\nreturn " + method.reference(result, 1) + ";\n}\n";
    }

    private void virtualMethod(String modifiers, Expressions.Rank rank, Type receiver) {
        Type result = rank == Expressions.Rank.PICK ? Type.OBJECT : Type.INT;
        text.append(modifiers + result + " " + rank.name().toLowerCase(Locale.ROOT) + "(int x, Object a) ");
        text.append(body(method(rank, receiver), "", dice.oneIn(4) ? 1 : 0, 0, result));
    }

    private void interfaces() {
        text.append("interface Fn { int apply(int x, Object a); }\n");
        text.append("interface Mixin" + (types.mixin.isA(types.function) ? " extends Fn" : "") + " {\n");
        virtualMethod("default ", Expressions.Rank.PICK, types.mixin);
        text.append("}\n");
    }

    /** The work comes before the final fields are assigned, and may let `this` out. */
    private String constructorWork(Type type) {
        boolean works = type != types.late && dice.oneIn(4);
        if (!type.leaks && !works) return "";
        Statements method = method(Expressions.Rank.CONSTRUCTOR, null);
        Value self = new Value("self", type, Value.Role.CONSTANT, false);
        method.scope.add(self);
        String work = type + " self = this;\nint y = x;\n" + (type.leaks ? method.alias(self) : "");
        if (method.latest().type().isOwnClass()) work += method.gather(method.primitiveField(method.latest()).asInt());
        // In round 0 the roots are still being made.
        if (works) work += "if (n > 0) {\n" + method.sequence(1, 0) + "}\n";
        return work + "total += y;\n";
    }

    private void recordHead(Type type, String interfaces) {
        String components = type.fields().stream().map(field -> field.type() + " " + field.name())
            .collect(Collectors.joining(", "));
        text.append("record " + type + "(" + components + ")" + interfaces + " {\n" + type + " {\n");
        text.append("int x = (int) " + type.fields().get(0).name() + ";\n");
        text.append("Object a = " + type.fields().get(1).name() + ";\n" + constructorWork(type) + "}\n");
    }

    private void classHead(Type type, String interfaces) {
        String parent = type.parent == null ? "" : " extends " + type.parent;
        text.append("static " + (type.isFinal ? "final " : "") + "class " + type + parent + interfaces + " {\n");
        StringBuilder early = new StringBuilder(type.parent == null ? "" : "super(x, a);\n");
        StringBuilder finals = new StringBuilder();
        for (Type.Field field : type.ownFields) {
            text.append(field.modifier() + field.type() + " " + field.name() + ";\n");
            boolean mayStayZero = !field.isFinal() && (field.optional() || field.type().isPrimitive());
            if (mayStayZero && !dice.oneIn(3)) continue;
            String value = field.type().isPrimitive() ? "(" + field.type() + ") x"
                : field.type() == Type.OBJECT ? "a" : "left." + field.type().root();
            (field.isFinal() ? finals : early).append(field.name() + " = " + value + ";\n");
        }
        text.append(type + "(int x, Object a) {\n" + early + constructorWork(type) + finals + "}\n");
    }

    private void declare(Type type) {
        String names = type.interfaces.stream().distinct().map(Type::toString).collect(Collectors.joining(", "));
        String interfaces = names.isEmpty() ? "" : " implements " + names;
        if (type.kind == Type.Kind.RECORD) recordHead(type, interfaces);
        else classHead(type, interfaces);

        // The late class overrides all it can, which breaks most of what the compiler has assumed.
        boolean isLate = type == types.late, inheritsApply = type.parent != null && type.parent.isA(types.function);
        if (type.isA(types.function) && (!inheritsApply || isLate || dice.oneIn(2))) {
            virtualMethod("public ", Expressions.Rank.APPLY, type);
        }
        if (type.isA(types.mixin) && (isLate || dice.oneIn(3))) {
            virtualMethod("public ", Expressions.Rank.PICK, type);
        }
        if (type.kind == Type.Kind.CLASS && (type.parent == null || isLate || dice.oneIn(2))) {
            virtualMethod(dice.oneIn(8) ? "synchronized " : "", Expressions.Rank.WEIGH, type);
        }
        if (isLate) text.append("static Object make() { return new Late(n, null); }\n");
        text.append("}\n");
    }

    private void helper(String name, Expressions.Rank rank) {
        Type parameter = dice.any(dice.oneIn(3) ? types.all : types.classes);
        Type result = dice.oneIn(3) ? dice.any(types.all) : Type.INT;
        Statements method = method(rank, null);
        method.scope.add(0, new Value("p", parameter, Value.Role.CONSTANT, parameter == Type.OBJECT));
        method.flags.add("flag");
        text.append("static " + result + " " + name + "(int x, Object a, " + parameter + " p, boolean flag) ");
        Type tag = dice.oneIn(2) ? dice.any(types.classes) : null;
        String start = tag == null ? ""
            : "if (flag) " + method.gather(method.use(Value.result("a", Type.OBJECT).castTo(tag), 1));
        text.append(body(method, start, dice.below(2) + (tag == null ? 1 : 0), 1, result));
        helpers.add(new Expressions.Helper(name, rank, parameter, tag, result));
    }

    private void hotMethod(String name) {
        Statements method = method(Expressions.Rank.HOT, null);
        method.scope.add(0, new Value("b", Type.OBJECT, Value.Role.CONSTANT, true));
        method.flags.add("flag");
        text.append("int " + name + "(int x, Object a, Object b, boolean flag) ");
        text.append(body(method, method.prologue(), 3 + dice.below(2), 2, Type.INT));
    }

    /** A new instance, made from the roots. */
    private String sample(Type wanted) {
        Type type = dice.any(types.where(other -> other.isConcrete() && other.isA(wanted)));
        if (wanted.isConcrete() && !dice.oneIn(4)) type = wanted;
        return Expressions.construct(type, () -> "noise()", part -> "left." + part.root());
    }

    private void roots() {
        text.append("static class Roots {\n");
        types.all.forEach(type -> text.append(type + " " + type.root() + ";\n"));
        text.append("}\nstatic Roots left = new Roots(), right = left;\nObject renewRoots() {\n");
        types.all.forEach(type -> text.append("left." + type.root() + " = " + sample(type) + ";\n"));
        if (dice.oneIn(2)) {
            Type type = dice.any(types.where(types.late::isA));
            text.append("if (n > 1300) left." + type.root() + " = (" + type + ") Late.make();\n");
        }
        text.append("return left;\n}\n");
    }

    /** Some inputs change in mid-run: to another class, to one that was not loaded, or to null. */
    private void inputs() {
        List<String> inputs = new ArrayList<>();
        for (Type type : types.common) inputs.add(dice.oneIn(4) ? "left." + type.root() : sample(type));
        for (int count = dice.below(3); count > 0; count--) {
            String later = dice.any("null", "Late.make()", sample(Type.OBJECT));
            inputs.add("n < " + (1100 + 100 * dice.below(4)) + " ? (Object) " + inputs.get(0) + " : " + later);
        }
        text.append("Object[] inputs() {\nreturn new Object[] {" + String.join(",\n", inputs) + "};\n}\n");
    }

    String program(String name) {
        text.append("class " + name + " extends Generated {\n");
        interfaces();
        types.classes.forEach(this::declare);
        declare(types.late);
        roots();
        inputs();
        helper("inner", Expressions.Rank.INNER_HELPER);
        helper("outer", Expressions.Rank.OUTER_HELPER);
        hotMethod("first");
        hotMethod("second");
        return text + "}\n";
    }

    public static void main(String[] args) throws IOException {
        StringBuilder programs = new StringBuilder("import java.lang.ref.*;\n");
        for (int first = Integer.parseInt(args[0]), seed = first; seed < first + Integer.parseInt(args[1]); seed++) {
            programs.append(new Generator(seed).program("Seed" + seed));
        }
        Files.writeString(Path.of("Seeds.java"), programs);
    }
}
