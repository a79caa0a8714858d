import java.util.*;

/** A type of the generated program. */
final class Type {
    enum Kind { PRIMITIVE, LIBRARY, INTERFACE, CLASS, RECORD, ARRAY }

    /** An optional field starts as null and may be set to it. Others are only null by accident. */
    record Field(String modifier, Type type, String name, boolean optional) {
        boolean isFinal() { return modifier.equals("final "); }
    }

    static final Type INT = primitive("int");
    static final List<Type> PRIMITIVES =
        List.of(INT, INT, INT, primitive("float"), primitive("long"), primitive("short"), primitive("double"));
    static final Type OBJECT = new Type(Kind.LIBRARY, "Object");
    static final Type NUMBER = new Type(Kind.LIBRARY, "Number");
    static final Type INTEGER = new Type(Kind.LIBRARY, "Integer", NUMBER);
    static final Type LONG = new Type(Kind.LIBRARY, "Long", NUMBER);
    static final Type STRING = new Type(Kind.LIBRARY, "String");

    final Kind kind;
    final String name;
    final List<Type> interfaces = new ArrayList<>();
    final List<Field> ownFields = new ArrayList<>();
    Type parent, component;
    boolean isFinal;
    /** Whether its constructor lets `this` out. */
    boolean leaks;

    Type(Kind kind, String name) { this(kind, name, null); }

    Type(Kind kind, String name, Type parent) {
        this.kind = kind;
        this.name = name;
        this.parent = parent;
    }

    private static Type primitive(String name) { return new Type(Kind.PRIMITIVE, name); }

    static Type arrayOf(Type component) {
        Type array = new Type(Kind.ARRAY, component + "[]");
        array.component = component;
        return array;
    }

    boolean isPrimitive() { return kind == Kind.PRIMITIVE; }

    /** Whether the program declares it. Only such objects have an identity that the language specifies. */
    boolean isOwnClass() { return kind == Kind.CLASS || kind == Kind.RECORD; }

    boolean isConcrete() { return kind != Kind.INTERFACE && this != OBJECT && this != NUMBER; }

    boolean isA(Type other) {
        if (this == other) return true;
        if (isPrimitive() || other.isPrimitive()) return false;
        if (component != null && other.component != null) return component.isA(other.component);
        return other == OBJECT || parent != null && parent.isA(other)
            || interfaces.stream().anyMatch(type -> type.isA(other));
    }

    /** Whether javac accepts the cast, and has to check it. */
    boolean narrowsTo(Type other) {
        boolean isOpen = kind == Kind.INTERFACE || kind == Kind.CLASS && !isFinal;
        return !isA(other) && (other.isA(this) || isOpen && other.kind == Kind.INTERFACE);
    }

    List<Field> fields() {
        List<Field> fields = new ArrayList<>(parent == null ? List.of() : parent.fields());
        fields.addAll(ownFields);
        return fields;
    }

    /** The field of the program's roots that holds a value of this type. */
    String root() { return "some" + name.replace("[]", "s"); }

    @Override
    public String toString() { return name; }
}
