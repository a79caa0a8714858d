// A field load in a loop stays behind the type test that allows it, also when a conditional expression lies between them.
//: options -Xbatch
//: compiled HoistedPastTypeTest.sum
//: stress 5000
public class HoistedPastTypeTest {
    static class Link { Link next; int weight = 1; }
    static class Count { int bits = -8; }

    static int sum(Object item, Link fallback, boolean own, int rounds) {
        int sum = 0;
        for (int i = 0; i < rounds; i++) {
            if (item instanceof Link) {
                Link link = own ? (Link) item : fallback;
                sum += link.next.weight;
            } else {
                sum += 2;
            }
        }
        return sum;
    }

    public static void main(String[] args) {
        Link link = new Link();
        link.next = link;
        Object[] items = {link, link, new Count()};
        long total = 0;
        for (int i = 0; i < 60_000; i++) total += sum(items[i % 3], link, (i & 1) == 0, 4);
        System.out.println("total " + total);
    }
}
