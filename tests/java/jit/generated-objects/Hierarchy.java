import java.util.*;
import java.util.function.Predicate;

/** The types of one program, drawn at random. */
final class Hierarchy {
    /** Its one abstract method lets lambdas implement it. */
    final Type function = new Type(Type.Kind.INTERFACE, "Fn");
    /** Its method has a default. */
    final Type mixin = new Type(Type.Kind.INTERFACE, "Mixin");
    /** The classes and perhaps a record, each after its parent. */
    final List<Type> classes = new ArrayList<>();
    /** The reference types that code may name. */
    final List<Type> all = new ArrayList<>(List.of(Type.OBJECT, function, mixin));
    /** What the inputs mostly are, and so what is worth testing for. */
    final List<Type> common = new ArrayList<>();
    /** No code names it but its own, so it is not loaded before its first instance is made. */
    final Type late;

    private final Dice dice;
    private int fields;

    Hierarchy(Dice dice) {
        this.dice = dice;
        if (dice.oneIn(3)) mixin.interfaces.add(function);
        for (int index = 0, count = 2 + dice.below(2); index < count; index++) {
            Type type = new Type(Type.Kind.CLASS, "C" + index, index > 0 && dice.oneIn(2) ? openClass() : null);
            type.isFinal = index > 0 && dice.oneIn(3);
            classes.add(type);
        }
        late = new Type(Type.Kind.CLASS, "Late", openClass());
        if (!dice.oneIn(3)) classes.add(new Type(Type.Kind.RECORD, "Rec"));
        classes.forEach(type -> type.leaks = dice.oneIn(type.kind == Type.Kind.RECORD ? 2 : 6));
        classes.forEach(this::drawInterfaces);
        drawInterfaces(late);
        // Neither interface is left without a class.
        dice.any(classes).interfaces.add(function);
        dice.any(classes).interfaces.add(mixin);
        all.addAll(classes);
        Type element = dice.any(all.subList(1, all.size()));
        all.addAll(List.of(Type.arrayOf(Type.OBJECT), Type.arrayOf(element), Type.STRING, Type.INTEGER));
        if (dice.oneIn(3)) all.addAll(List.of(Type.NUMBER, Type.LONG));
        if (dice.oneIn(4)) all.add(Type.arrayOf(dice.oneIn(2) ? Type.INT : Type.STRING));
        classes.forEach(this::drawFields);

        common.add(dice.any(classes));
        if (dice.oneIn(3)) common.addAll(where(type -> type.component != null));
        for (int count = dice.below(3); count > 0; count--) {
            common.add(dice.any(dice.oneIn(2) ? classes : where(Type::isConcrete)));
        }
    }

    List<Type> where(Predicate<Type> wanted) { return all.stream().filter(wanted).toList(); }

    private Type openClass() { return dice.any(classes.stream().filter(type -> !type.isFinal).toList()); }

    private void drawInterfaces(Type type) {
        if (dice.oneIn(3)) type.interfaces.add(dice.oneIn(2) ? function : mixin);
    }

    /** Classes are small, so that accesses meet, and so that unrelated fields lie at the same offsets. */
    private void drawFields(Type owner) {
        add(owner, dice.any(Type.PRIMITIVES));
        for (int count = dice.below(2) + (owner.parent == null ? 1 : 0); count > 0; count--) {
            add(owner, dice.below(5) < 2 ? Type.OBJECT : dice.any(dice.oneIn(3) ? all : classes));
        }
    }

    private void add(Type owner, Type type) {
        boolean isFinal = owner.kind == Type.Kind.RECORD || dice.oneIn(8);
        String modifier = isFinal ? "final " : dice.oneIn(12) ? "volatile " : "";
        boolean optional = type == Type.OBJECT || !type.isPrimitive() && !isFinal && dice.oneIn(4);
        owner.ownFields.add(new Type.Field(modifier, type, "f" + fields++, optional));
    }
}
