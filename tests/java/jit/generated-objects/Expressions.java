import java.util.*;
import java.util.function.*;

/** The expressions of one method. Few of them throw, so that most of a method runs. */
class Expressions {
    /** Code only calls what has a lower rank than its own, so every program ends. */
    enum Rank { APPLY, PICK, WEIGH, CONSTRUCTOR, INNER_HELPER, OUTER_HELPER, HOT }

    /**
     * A static method that takes an int, an object, a value of the type `parameter` and a flag.
     * If it has a `tag`, a set flag promises that the object has that type.
     */
    record Helper(String name, Rank rank, Type parameter, Type tag, Type result) {}

    final Dice dice;
    final Hierarchy types;
    final List<Helper> helpers;
    /** The locals, and also the casts that a test has allowed and the places that were just used. */
    List<Value> scope = new ArrayList<>();
    /** The ints and conditions that are at hand. */
    List<String> numbers = new ArrayList<>(), flags = new ArrayList<>();
    Rank rank;
    private int names;

    Expressions(Dice dice, Hierarchy types, List<Helper> helpers, Rank rank) {
        this.dice = dice;
        this.types = types;
        this.helpers = helpers;
        this.rank = rank;
    }

    String newName(String prefix) { return prefix + names++; }

    boolean mayCall(Rank callee) { return callee.compareTo(rank) < 0; }

    List<Value> inScope(Predicate<Value> wanted) { return scope.stream().filter(wanted).toList(); }

    /** Builds something that knows `fact`, and then forgets all that it has added to the scope. */
    <T> T knowing(Value fact, Supplier<T> part) {
        int size = scope.size();
        if (fact != null) scope.add(fact);
        T result = part.get();
        scope.subList(size, scope.size()).clear();
        return result;
    }

    /** The roots have two names, so the compiler cannot tell whether two accesses meet. */
    Value root(Type type) {
        return new Value(dice.any("left.", "right.") + type.root(), type, Value.Role.PLACE, type == Type.OBJECT);
    }

    /** A value whose type has a property, and that is not null. */
    Value having(Predicate<Type> property, int depth) {
        List<Value> near = inScope(value -> property.test(value.type()) && !value.nullable());
        Type type = near.isEmpty() || dice.oneIn(6) ? dice.any(types.where(property)) : dice.recent(near).type();
        Value value = reference(type, depth);
        return property.test(value.type()) ? value : value.castTo(type);
    }

    Value object(int depth) { return having(Type::isOwnClass, depth); }

    Value field(Value holder, Predicate<Type.Field> wanted) {
        List<Type.Field> fields = holder.type().fields().stream().filter(wanted).toList();
        return fields.isEmpty() ? null : holder.field(dice.any(fields));
    }

    Value primitiveField(Value holder) { return field(holder, field -> field.type().isPrimitive()); }

    /** Arrays have two elements. */
    String index() {
        return dice.oneIn(30) ? "n / 1500 + 1" : dice.any("0", "1", "n & 1", dice.recent(numbers) + " & 1");
    }

    /** A field or element of something near, of any reference type. */
    Value member(int depth) {
        Value holder = having(type -> type.isOwnClass() || holdsReferences(type), depth);
        Value member = holder.type().component != null
            ? holder.element(index()) : field(holder, field -> !field.type().isPrimitive());
        return member == null ? root(holder.type()) : member;
    }

    static boolean holdsReferences(Type type) { return type.component != null && !type.component.isPrimitive(); }

    /** Anything, perhaps null. */
    Value anything(int depth) { return dice.oneIn(4) ? member(depth - 1) : reference(Type.OBJECT, depth); }

    /** A value of the type or of a subtype. Only an `Object` is likely to be null. */
    Value reference(Type type, int depth) {
        List<Value> near = inScope(value -> value.type().isA(type) && (type == Type.OBJECT || !value.nullable()));
        List<Helper> makers = callable(helper -> helper.result().isA(type));
        boolean deep = depth > 0;
        return dice.<Value>rules()
            .always(near.isEmpty() ? 0 : 12, () -> dice.recent(near))
            .always(near.isEmpty() ? 4 : 1, () -> root(type))
            .addIf(type == Type.OBJECT, "constants", 1, () -> create(Type.STRING, 0))
            .addIf(deep, "members", 3, () -> convert(member(depth - 1), type))
            .addIf(deep, "allocation", 2, () -> create(type, depth - 1))
            .addIf(deep, "conditionals", 3, () -> conditional(reference(type, depth - 1), condition(0)))
            .addIf(deep && type != Type.OBJECT, "type tests", 2, () -> convert(subject(), type))
            .addIf(deep && !makers.isEmpty(), "helpers", 2, () -> call(dice.any(makers), depth - 1))
            .addIf(deep && mayCall(Rank.PICK), "calls", 1, () -> convert(pick(depth - 1), type))
            .addIf(deep && rank == Rank.HOT && types.late.isA(type), "phases", 1, () -> Value.result(
                "(" + rarely() + " ? (" + type + ") Late.make() : " + exactly(type, 0) + ")", type))
            .draw();
    }

    Value exactly(Type type, int depth) {
        Value value = reference(type, depth);
        return value.type() == type ? value : value.castTo(type);
    }

    /** The value if it has the type and is not null, else another. */
    private Value convert(Value value, Type type) {
        if (value.type().isA(type) && (type == Type.OBJECT || !value.nullable())) return value;
        if (!value.type().isA(type) && !value.type().narrowsTo(type)) return reference(type, 0);
        String test = value + (value.type().isA(type) ? " != null" : " instanceof " + type);
        return Value.result("(" + test + " ? " + value.castTo(type) + " : " + exactly(type, 0) + ")", type);
    }

    /** Chooses between the value and another of its type. */
    Value conditional(Value first, String condition) {
        Type type = first.type();
        List<Value> others = inScope(
            value -> value.type() == type && !value.equals(first) && (type == Type.OBJECT || !value.nullable()));
        Value second = others.isEmpty() || dice.oneIn(5) ? root(type) : dice.any(others);
        String text = "(" + condition + " ? " + first + " : " + second + ")";
        return new Value(text, type, Value.Role.RESULT, first.nullable() || second.nullable());
    }

    Value create(Type wanted, int depth) {
        if (wanted == types.function && dice.oneIn(2)) return lambda();
        List<Type> concrete = types.where(type -> type.isConcrete() && type.isA(wanted));
        Type type = wanted.isConcrete() && !dice.oneIn(4) ? wanted : dice.any(concrete);
        if (type.isOwnClass() && !mayCall(Rank.CONSTRUCTOR)) return root(type);
        return Value.result(construct(type, () -> number(depth), part -> reference(part, depth).text()), type);
    }

    static String construct(Type type, Supplier<String> number, Function<Type, String> reference) {
        Function<Type, String> part =
            of -> of.isPrimitive() ? "(" + of + ") " + number.get() : reference.apply(of);
        return switch (type.kind) {
            case CLASS -> "new " + type + "(" + number.get() + ", " + reference.apply(Type.OBJECT) + ")";
            case RECORD -> "new " + type + "("
                + String.join(", ", type.fields().stream().map(field -> part.apply(field.type())).toList()) + ")";
            case ARRAY -> "(new " + type + " {" + part.apply(type.component) + ", " + part.apply(type.component) + "})";
            default -> type == Type.STRING ? "\"text\"" : type + ".valueOf(" + number.get() + ")";
        };
    }

    Value lambda() {
        List<Value> receivers = inScope(value -> value.type().isOwnClass() && value.type().isA(types.function));
        if (!receivers.isEmpty() && dice.oneIn(2)) {
            return Value.result(dice.recent(receivers) + "::apply", types.function).castTo(types.function);
        }
        if (dice.oneIn(5)) return Value.result("Generated::mix", types.function).castTo(types.function);
        Expressions body = new Expressions(dice, types, helpers, Rank.APPLY);
        String number = newName("k"), object = newName("q");
        body.names = names;
        body.numbers.add(number);
        body.scope.addAll(inScope(value -> value.role() == Value.Role.CONSTANT));
        body.scope.add(new Value(object, Type.OBJECT, Value.Role.CONSTANT, true));
        String text = "(" + number + ", " + object + ") -> " + number + " + " + body.number(1);
        return Value.result(text, types.function).castTo(types.function);
    }

    List<Helper> callable(Predicate<Helper> wanted) {
        return helpers.stream().filter(helper -> mayCall(helper.rank()) && wanted.test(helper)).toList();
    }

    /** The helpers that give an int. */
    List<Helper> counters() { return callable(helper -> helper.result() == Type.INT); }

    Value call(Helper helper, int depth) { return call(helper, anything(depth), depth); }

    Value call(Helper helper, Value object, int depth) {
        String flag = condition(0);
        if (helper.tag() != null && !object.type().isA(helper.tag())) {
            if (dice.oneIn(3)) object = reference(helper.tag(), depth);
            else flag = "disabled";
        }
        String text = helper.name() + "(" + number(0) + ", " + object + ", "
            + reference(helper.parameter(), depth) + ", " + flag + ")";
        return new Value(text, helper.result(), Value.Role.RESULT, helper.result() == Type.OBJECT);
    }

    private Value pick(int depth) {
        return new Value(invoke(type -> type.isA(types.mixin), "pick", depth), Type.OBJECT, Value.Role.RESULT, true);
    }

    String invoke(Predicate<Type> receiver, String method, int depth) {
        return having(receiver, depth) + "." + method + "(" + number(0) + ", " + anything(0) + ")";
    }

    /** Something whose class is worth asking for. */
    Value subject() {
        List<Value> open = inScope(value -> types.all.stream().anyMatch(value.type()::narrowsTo));
        List<Value> objects = inScope(value -> value.type() == Type.OBJECT);
        Value value = dice.oneIn(6) ? member(0) : objects.isEmpty() ? root(Type.OBJECT)
            : dice.recent(dice.oneIn(4) ? open : objects);
        return types.all.stream().anyMatch(value.type()::narrowsTo) ? value : value.castTo(Type.OBJECT);
    }

    /** A type to test the subject for, most often one that some inputs have. */
    Type target(Value subject) {
        List<Type> possible = types.where(subject.type()::narrowsTo);
        Type input = dice.any(types.common);
        List<Type> likely = possible.stream().filter(type -> input.isA(type) && type.isConcrete()).toList();
        return dice.any(likely.isEmpty() || dice.oneIn(4) ? possible : likely);
    }

    /** An int that depends on the value, which is not null, in the way that its type offers. */
    String use(Value value, int depth) {
        Type type = value.type();
        if (type.isPrimitive()) return value.asInt();
        if (type.component != null) return dice.oneIn(3) ? value + ".length" : inspect(value.element(index()), depth);
        if (type.isA(Type.NUMBER)) return type == Type.INTEGER ? "(int) " + value : value + ".intValue()";
        if (type == Type.STRING) return value + ".length()";
        Supplier<String> arguments = () -> "(" + number(0) + ", " + anything(0) + ")";
        boolean hasFields = type.isOwnClass();
        return dice.<String>rules()
            .always(hasFields ? 3 : 0, () -> primitiveField(value).asInt())
            .always(hasFields ? 0 : 1, () -> "(" + test(value) + " ? 3 : 5)")
            .addIf(hasFields && depth > 0, "members", 4, () -> inspect(field(value, field -> true), depth - 1))
            .addIf(type.isA(types.function) && mayCall(Rank.APPLY), "calls", 2,
                () -> value + ".apply" + arguments.get())
            .addIf(type.kind == Type.Kind.CLASS && mayCall(Rank.WEIGH), "calls", 2,
                () -> value + ".weigh" + arguments.get())
            .draw();
    }

    /** The same for a value that may be null. */
    String inspect(Value value, int depth) {
        if (!value.nullable() || value.type() == Type.OBJECT) return use(value, depth);
        return "(" + value + " == null ? 7 : " + use(value, depth) + ")";
    }

    String test(Value subject) {
        Type type = target(subject);
        return dice.<String>rules()
            .always(8, () -> subject + " instanceof " + type)
            .add("mirrors", 1, () -> type + ".class.isInstance(" + subject + ")")
            .addIf(type.isConcrete(), "mirrors", 1,
                () -> subject + " != null && " + subject + ".getClass() == " + type + ".class")
            .draw();
    }

    String number(int depth) {
        boolean deep = depth > 0;
        List<Value> places = inScope(value -> value.type().isPrimitive());
        List<Value> near = inScope(value -> !value.type().isPrimitive());
        return dice.<String>rules()
            .always(deep ? 1 : 6, () -> dice.recent(numbers))
            .always(deep ? 0 : 2, () -> dice.any("0", "1", "5", "200", "1000003", "n"))
            .always(places.isEmpty() ? 0 : 2, () -> dice.recent(places).asInt())
            .always(deep && !near.isEmpty() ? 6 : 0, () -> inspect(dice.recent(near), depth))
            .always(deep ? 4 : 0, () -> use(object(depth), depth))
            .addIf(deep, "arithmetic", 1,
                () -> "(" + number(depth - 1) + dice.any(" + ", " - ", " * ", " ^ ") + number(depth - 1) + ")")
            .addIf(deep, "type tests", 2, () -> {
                Value subject = subject(), cast = subject.castTo(target(subject)).notNull();
                String then = knowing(cast, () -> use(cast, depth - 1));
                return "(" + subject + " instanceof " + cast.type() + " ? " + then + " : " + number(depth - 1) + ")";
            })
            .addIf(deep, "conditionals", 1, () -> "(" + condition(depth - 1) + " ? " + number(0) + " : 9)")
            .addIf(deep, "mirrors", 1, () -> "(" + sameClass() + " ? 1 : 2)")
            .addIf(deep, "boxing", 1, () -> use(having(type -> type.isA(Type.NUMBER), depth), 0))
            .addIf(deep && mayCall(Rank.APPLY), "calls", 2,
                () -> invoke(type -> type.isA(types.function), "apply", depth))
            .addIf(deep && !counters().isEmpty(), "helpers", 3, () -> call(dice.any(counters()), depth - 1).text())
            .draw();
    }

    String sameClass() {
        return "(Object) " + subject() + ".getClass() == " + subject() + ".getClass()";
    }

    String condition(int depth) {
        boolean deep = depth > 0;
        return dice.<String>rules()
            .always(flags.isEmpty() ? 0 : 6, () -> dice.recent(flags))
            .always(2, () -> "(" + dice.recent(numbers) + " & " + dice.any("1", "2", "4", "12") + ") == 0")
            .add("phases", 1, () -> dice.oneIn(2) ? rarely() : "n " + dice.any("<", ">") + " " + moment())
            .addIf(deep, "type tests", 3, () -> test(subject()))
            .addIf(deep, "mirrors", 1, this::sameClass)
            .addIf(deep, "nulls", 1, () -> anything(depth) + dice.any(" == null", " != null"))
            .addIf(deep, "aliases", 1, () -> "(Object) " + object(0) + " == " + anything(0))
            .addIf(deep, "arithmetic", 1, () -> number(depth) + " < " + number(0))
            .addIf(deep, "conditionals", 1, () -> "(" + condition(depth - 1) + dice.any(" && ", " || ")
                + condition(depth - 1) + ")")
            .draw();
    }

    /** A round soon after the hot methods are compiled, which leaves time to compile them again. */
    int moment() { return 1100 + 100 * dice.below(4); }

    String rarely() { return dice.any("n == " + moment(), "n % 601 == 600", "n % 211 == 210", "n % 1201 > 1190"); }
}
