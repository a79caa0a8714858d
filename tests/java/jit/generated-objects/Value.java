/** An expression and its static type. */
record Value(String text, Type type, Role role, boolean nullable) {
    enum Role {
        /** A local that is never assigned, so that lambdas can capture it. */
        CONSTANT,
        LOCAL,
        /** A field or element that can be assigned. */
        PLACE,
        RESULT
    }

    static Value result(String text, Type type) { return new Value(text, type, Role.RESULT, false); }

    boolean isLocal() { return role == Role.CONSTANT || role == Role.LOCAL; }

    Value castTo(Type other) { return new Value("((" + other + ") " + text + ")", other, Role.RESULT, nullable); }

    Value notNull() { return new Value(text, type, role, false); }

    Value field(Type.Field field) {
        String access = text + "." + field.name() + (type.kind == Type.Kind.RECORD ? "()" : "");
        return new Value(access, field.type(), field.isFinal() ? Role.RESULT : Role.PLACE, field.optional());
    }

    Value element(String index) {
        return new Value(text + "[" + index + "]", type.component, Role.PLACE, type.component == Type.OBJECT);
    }

    String asInt() { return type == Type.INT ? text : "(int) " + text; }

    @Override
    public String toString() { return text; }
}
