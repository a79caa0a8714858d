// A store to a field of one subclass leaves that of another alone, also once the load that gave its type is forwarded.
//: options -Xbatch
//: compiled DisjointClasses$First.sum
public class DisjointClasses {
    static class Base { int value = 3; }
    static class Second extends Base {}

    static class First extends Base {
        Second second;

        int sum(Object other, int rounds) {
            second = (Second) other;
            int sum = value;
            for (int i = 0; i < rounds; i++) {
                sum += value;
                second.value = i;
            }
            return sum;
        }
    }

    public static void main(String[] args) {
        First first = new First();
        Second second = new Second();
        long total = 0;
        for (int i = 0; i < 5000; i++) total += first.sum(second, 5) + second.value;
        System.out.println(total);
    }
}
