// A method reference whose generic result is unboxed takes any number, and only the right box otherwise.
import java.util.Optional;
import java.util.function.*;

public class GenericResults {
    interface CharSupplier { char get(); }

    static void show(Supplier<Object> call) {
        try {
            System.out.println(call.get());
        } catch (ClassCastException | NullPointerException e) {
            System.out.println(e.getClass());
        }
    }

    @SuppressWarnings("unchecked")
    static <T> Supplier<T> polluted(Object value) {
        return () -> (T) value;
    }

    public static void main(String[] args) {
        for (Object value : new Object[] {7, 2.75, 1L << 40, 'c', true, "text", null}) {
            IntSupplier integer = GenericResults.<Integer>polluted(value)::get;
            LongSupplier widened = GenericResults.<Integer>polluted(value)::get;
            DoubleSupplier real = GenericResults.<Double>polluted(value)::get;
            BooleanSupplier truth = GenericResults.<Boolean>polluted(value)::get;
            CharSupplier letter = GenericResults.<Character>polluted(value)::get;
            show(() -> integer.getAsInt());
            show(() -> widened.getAsLong());
            show(() -> real.getAsDouble());
            show(() -> truth.getAsBoolean());
            show(() -> letter.get());
        }
        ToIntFunction<Optional<Integer>> unbound = Optional::get;
        System.out.println(unbound.applyAsInt(Optional.of(3)));
    }
}
