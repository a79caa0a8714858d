// A value that one branch casts, stores in a typed field and reads back keeps its own type in the other branches.
//: options -Xbatch
//: compiled StoredThenReadBack.kind
//: stress 5000
public class StoredThenReadBack {
    static class Box { Object value; }
    static class Numbers { Number last; }

    static int kind(Box box, Numbers numbers) {
        Object value = box.value;
        if (value instanceof Number) {
            numbers.last = (Number) value;
            return numbers.last == null ? 0 : 1;
        }
        return value instanceof String ? 2 : 3;
    }

    public static void main(String[] args) {
        Object[] values = {1, 2L, "text", new Object(), new int[0]};
        Box box = new Box();
        Numbers numbers = new Numbers();
        int[] counts = new int[4];
        for (int i = 0; i < 100_000; i++) {
            box.value = values[i % values.length];
            counts[kind(box, numbers)]++;
        }
        System.out.println(java.util.Arrays.toString(counts));
    }
}
