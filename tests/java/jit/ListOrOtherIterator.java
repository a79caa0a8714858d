// A field holds a list or a set, and each has its own branch: the set's call must not go to the list's method.
//: options -Xbatch
//: compiled ListOrOtherIterator.open
//: stress 5000
import java.util.*;

public class ListOrOtherIterator {
    Collection<String> items;

    Iterator<String> open() {
        Collection<String> held = items;
        return held instanceof List ? ((List<String>) held).listIterator() : held.iterator();
    }

    public static void main(String[] args) {
        Collection<String> list = new ArrayList<>(Arrays.asList("a", "bb")), set = new LinkedHashSet<>(Arrays.asList("ccc", "dddd"));
        ListOrOtherIterator holder = new ListOrOtherIterator();
        long total = 0;
        for (int i = 0; i < 100_000; i++) {
            holder.items = i % 2 == 0 ? list : set;
            total += holder.open().next().length();
        }
        System.out.println(total);
    }
}
