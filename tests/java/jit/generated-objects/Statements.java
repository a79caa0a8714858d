import java.util.*;

/** The statements of one method, which gather what they compute in the local `y`. */
final class Statements extends Expressions {
    private int loops;

    Statements(Dice dice, Hierarchy types, List<Helper> helpers, Rank rank) { super(dice, types, helpers, rank); }

    /** Ends by reading the objects that it has declared, without making them escape. */
    String sequence(int count, int depth) {
        int start = scope.size();
        StringBuilder text = new StringBuilder();
        for (int index = 0; index < count; index++) text.append(statement(depth));
        for (Value value : List.copyOf(scope.subList(start, scope.size()))) {
            if (value.isLocal() && value.type().isOwnClass() && !value.nullable()) {
                text.append(gather(primitiveField(value).asInt()));
            }
        }
        return text.toString();
    }

    /** What methods begin with. It decides what the compiler knows of the values that the rest works on. */
    String prologue() {
        StringBuilder text = new StringBuilder();
        if (dice.oneIn(3)) text.append("if ((Object) a.getClass() == b.getClass()) x++;\n");
        for (Type type : new LinkedHashSet<>(types.common)) {
            if (type.isOwnClass() && !dice.oneIn(3)) text.append(declare(root(type)));
        }
        if (dice.oneIn(2)) text.append(declare(new Value("current", Type.OBJECT, Value.Role.PLACE, true)));
        return text.toString();
    }

    private String block(Value fact, int depth) {
        return knowing(fact, () -> "{\n" + sequence(1 + dice.below(2), depth - 1) + "}\n");
    }

    String gather(String number) { return "y = y * 31 + " + number + ";\n"; }

    String statement(int depth) {
        boolean deep = depth > 0;
        List<Value> locals = inScope(value -> value.role() == Value.Role.LOCAL);
        return dice.<String>rules()
            .always(deep ? 2 : 6, () -> gather(number(2)))
            .add("locals", 2, () -> declare(dice.oneIn(2) ? member(1) : reference(dice.any(types.all), 1)))
            .add("conditionals", 2, () -> declare(conditional(nearby(), condition(0))))
            .addIf(mayCall(Rank.CONSTRUCTOR), "allocation", 5, () -> allocation(depth))
            .add("boxing", 1, () -> declare(create(dice.any(types.where(type -> type.isA(Type.NUMBER))), 1)))
            .addIf(mayCall(Rank.APPLY), "lambdas", 1, () -> declare(lambda()))
            .addIf(!locals.isEmpty(), "assignments", 1, () -> assign(dice.recent(locals)))
            .add("stores", 4, this::fieldStore)
            .add("stores", 2, () -> put(nearby()))
            .add("arrays", 2, () -> elementStore(having(type -> type.component != null, dice.below(2))))
            .add("aliases", 2, () -> alias(object(0)))
            .add("escapes", 1, () -> "if (" + rarely() + ") kept = " + object(0) + ";\n")
            .add("casts", 1, this::cast)
            .addIf(!counters().isEmpty(), "helpers", 3, this::delegate)
            .add("handlers", 1, () -> "if (" + rarely() + ") throw new IllegalStateException();\n")
            .addIf(deep, "type tests", 4, () -> typeTests(subject(), depth))
            .always(deep ? 1 : 0, () -> typeTests(subject(), depth))
            .addIf(deep, "branches", 2, () -> "if (" + condition(1) + ") " + block(null, depth)
                + (dice.oneIn(2) ? "else " + block(null, depth) : ""))
            .addIf(mayLoop(depth), "loops", 8, () -> loop(depth))
            .addIf(loops > 0, "branches", 1, () -> "if (" + condition(1) + ") " + dice.any("break;\n", "continue;\n"))
            .addIf(deep, "handlers", 1, () -> "try " + block(null, depth) + "finally " + block(null, 0))
            .addIf(deep, "handlers", 1, () -> "try " + block(null, depth) + handler(dice.any("RuntimeException",
                "NullPointerException", "ClassCastException", "IllegalStateException")))
            .addIf(deep && rank == Rank.HOT && loops == 0 && dice.oneIn(4), "lifetimes", 1, () -> watch(depth))
            .addIf(deep, "locks", 1, () -> "synchronized (" + object(1) + ") " + block(null, depth))
            .draw();
    }

    Value latest() { return scope.get(scope.size() - 1); }

    private Value nearby() { return dice.recent(inScope(value -> !value.type().isPrimitive())); }

    /** Often calls twice, so that each call inlines what the other's types have left in the profile. */
    private String delegate() {
        Helper helper = dice.any(counters());
        String text = gather(call(helper, subject(), 0).text());
        if (dice.oneIn(3)) return text;
        return text + gather(call(helper, helper.tag() == null ? subject() : root(helper.tag()), 0).text());
    }

    private String handler(String caught) {
        return "catch (" + caught + " " + newName("e") + ") { y += " + (1 + dice.below(9)) + "; }\n";
    }

    /** A local of the value's type, or now and then of a wider one. */
    String declare(Value value) {
        Type type = dice.oneIn(5) ? dice.any(types.where(value.type()::isA)) : value.type();
        Value local = new Value(newName("v"), type, dice.oneIn(3) ? Value.Role.LOCAL : Value.Role.CONSTANT,
            value.nullable() || type == Type.OBJECT);
        scope.add(local);
        return type + " " + local + " = " + value + ";\n";
    }

    /** A new object is usually put to work at once. */
    private String allocation(int depth) {
        String text = declare(create(dice.any(dice.oneIn(5) ? types.all : types.classes), 0));
        Value fresh = latest();
        return text + dice.<String>rules()
            .always(2, () -> "")
            .add("aliases", 3, () -> alias(fresh) + (fresh.type().isOwnClass() ? accesses(latest()) : ""))
            .add("stores", 1, this::fieldStore)
            // The constructor has left the object there.
            .always(fresh.type().leaks ? 6 : 0, () -> gather(inspect(root(fresh.type()), 1)))
            .addIf(!fresh.nullable(), "nesting", 3, () -> wrap(fresh) + (mayLoop(depth) ? loop(depth) : ""))
            .draw();
    }

    /** Puts the value in a new object, where it need not escape. */
    private String wrap(Value value) {
        List<Type> holders = types.where(type -> type.fields().stream().anyMatch(field -> takes(field, value)));
        if (holders.isEmpty()) return "";
        Value holder = new Value(newName("v"), dice.any(holders), Value.Role.CONSTANT, false);
        String creation = construct(holder.type(), () -> number(0), type -> root(type).text());
        Value place = field(holder, field -> takes(field, value));
        scope.addAll(List.of(holder, place));
        return holder.type() + " " + holder + " = " + creation + ";\n" + place + " = " + value + ";\n";
    }

    private static boolean takes(Type.Field field, Value value) {
        return !field.isFinal() && value.type().isA(field.type()) && (field.optional() || !value.nullable());
    }

    private String assign(Value place) {
        Type type = place.type();
        String value;
        if (type.isPrimitive()) {
            value = dice.below(5) < 2 ? "0" : "(" + type + ") " + number(dice.below(2));
        } else {
            value = place.nullable() && dice.oneIn(4) ? "null" : reference(type, dice.below(2)).text();
        }
        if (!place.isLocal()) scope.add(place);
        return place + " = " + value + ";\n";
    }

    private String fieldStore() { return accesses(object(dice.below(2))); }

    /** Stores and loads of one field, through the names in scope, which may or may not mean the same object. */
    private String accesses(Value first) {
        List<Type.Field> fields = first.type().fields().stream().filter(field -> !field.isFinal()).toList();
        if (fields.isEmpty()) return assign(root(first.type()));
        Type.Field field = dice.any(fields);
        List<Value> holders = new ArrayList<>(List.of(root(first.type())));
        holders.addAll(inScope(value -> value.type().isA(first.type()) && !value.nullable()));
        StringBuilder text = new StringBuilder(assign(first.field(field)));
        Value last = first;
        for (int count = dice.any(List.of(0, 1, 1, 2)); count > 0; count--) {
            List<Value> others = new ArrayList<>(holders);
            if (others.size() > 1) others.remove(last);
            last = dice.recent(others);
            text.append(assign(last.field(field)));
        }
        return text + (dice.oneIn(3) ? "" : gather(inspect(dice.recent(holders).field(field), 1)));
    }

    /** Stores the value in some field that can hold it. */
    private String put(Value value) {
        Value place = field(object(0), field -> takes(field, value));
        if (place == null) place = root(value.nullable() ? Type.OBJECT : value.type());
        scope.add(place);
        return place + " = " + value + ";\n";
    }

    /** The array may be of a narrower type than it seems. */
    private String elementStore(Value array) {
        return "try { " + assign(array.element(index())) + "} " + handler("ArrayStoreException");
    }

    /** Gives the object a second name, by a way through the heap that the compiler cannot follow. */
    String alias(Value value) {
        Type type = value.type();
        if (dice.oneIn(4)) {
            Value back = new Value("slots[n % 2]", Type.OBJECT, Value.Role.PLACE, value.nullable());
            return "slots[n & 1] = " + value + ";\n" + declare(back.castTo(type));
        }
        Value back = new Value("right." + type.root(), type, Value.Role.PLACE, value.nullable());
        return "left." + type.root() + " = " + value + ";\n" + declare(back);
    }

    /** Up to its fence an object must stay reachable, so what a weak reference gives until then is certain. */
    private String watch(int depth) {
        String object = newName("v"), weak = newName("w");
        return "Object " + object + " = " + create(dice.any(types.classes), 0) + ";\n"
            + "Reference<Object> " + weak + " = new WeakReference<>(" + object + ");\n" + block(null, depth)
            + "if (n % 700 == 699) collect();\nkept = " + weak + ".get();\n"
            + "Reference.reachabilityFence(" + object + ");\n" + gather("(kept == null ? 1 : 2)");
    }

    /** A cast that no test protects. */
    private String cast() {
        Value subject = subject(), cast = subject.castTo(target(subject));
        String use = gather(use(cast, 1));
        return "try { " + (dice.oneIn(2) ? "" : "if (" + condition(0) + ") ") + use + "} "
            + handler("ClassCastException | NullPointerException");
    }

    private String typeTests(Value subject, int depth) {
        Value cast = subject.castTo(target(subject)).notNull();
        String text = "if (" + subject + " instanceof " + cast.type();
        if (dice.oneIn(4)) {
            cast = new Value(newName("v"), cast.type(), Value.Role.CONSTANT, false);
            text += " " + cast;
        }
        Value known = cast;
        text += ") " + knowing(known, () -> "{\n" + opening(known) + sequence(dice.below(2), depth - 1) + "}\n");
        return text + dice.<String>rules()
            .always(3, () -> "")
            .always(2, () -> "else " + typeTests(subject, Math.min(depth, 1)))
            .always(1, () -> "else " + block(null, depth))
            .draw();
    }

    /** Code tests for a type in order to use it. */
    private String opening(Value known) {
        Type type = known.type();
        return dice.<String>rules()
            .always(1, () -> gather(use(known, 2)))
            .always(2, () -> gather(use(conditional(known, condition(0)), 2)))
            .add("stores", 1, () -> put(known) + gather(inspect(latest(), 1)))
            .addIf(type.isOwnClass(), "stores", 1, () -> accesses(known))
            .always(type.component == null ? 0 : 8, () -> elementStore(known))
            .draw();
    }

    private boolean mayLoop(int depth) { return depth > 0 && loops < 2 && mayCall(Rank.CONSTRUCTOR); }

    /** The body has biases of its own, so that some loops are free of calls and stores, and much can leave them. */
    private String loop(int depth) {
        String counter = newName("i");
        String head = dice.any("int @ = 0; @ < 3; @++", "int @ = 0; @ <= (x & 3); @++", "int @ = 4; @ > 0; @--",
            "int @ = n & 1; @ < 5; @ += 2");
        if (dice.oneIn(2)) dice.redrawBiases();
        // The counter comes first, and so is rarely drawn: more of the body is then invariant.
        numbers.add(0, counter);
        loops++;
        String body = dice.<String>rules()
            .always(3, () -> block(null, depth))
            .always(3, () -> "{\n" + typeTests(subject(), depth - 1) + "}\n")
            .always(counters().isEmpty() ? 0 : 2, () -> "{\n" + delegate() + "}\n")
            .draw();
        loops--;
        numbers.remove(counter);
        return "for (" + head.replace("@", counter) + ") " + body;
    }
}
