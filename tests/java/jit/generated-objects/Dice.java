import java.util.*;
import java.util.function.Supplier;

/** All the randomness of one program. */
final class Dice {
    /** Leaving rules out and favouring others gives combinations that an even mixture would almost never reach. */
    private static final int[] BIASES = {0, 0, 1, 1, 1, 5};

    private final Random random;
    private final Map<String, Integer> biases = new HashMap<>();

    Dice(long seed) { random = new Random(seed * 0x9e3779b97f4a7c15L); }

    int below(int bound) { return random.nextInt(bound); }

    boolean oneIn(int times) { return below(times) == 0; }

    String any(String... choices) { return choices[below(choices.length)]; }

    <T> T any(List<T> choices) { return choices.get(below(choices.size())); }

    /** Favours the last ones, so that neighbouring statements work on the same things. */
    <T> T recent(List<T> choices) {
        for (int index = choices.size() - 1; index >= 0; index--) {
            if (below(5) < 2) return choices.get(index);
        }
        return any(choices);
    }

    void redrawBiases() { biases.clear(); }

    <T> Rules<T> rules() { return new Rules<>(); }

    /** The alternatives for one symbol of the grammar. Rules with the same topic share a bias. */
    final class Rules<T> {
        private final List<Supplier<T>> lots = new ArrayList<>();

        Rules<T> always(int weight, Supplier<T> rule) {
            lots.addAll(Collections.nCopies(weight, rule));
            return this;
        }

        Rules<T> add(String topic, int weight, Supplier<T> rule) {
            return always(weight * biases.computeIfAbsent(topic, key -> BIASES[below(BIASES.length)]), rule);
        }

        Rules<T> addIf(boolean applies, String topic, int weight, Supplier<T> rule) {
            return applies ? add(topic, weight, rule) : this;
        }

        T draw() { return any(lots).get(); }
    }
}
