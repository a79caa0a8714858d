// Storing zero in a new object still happens when another reference to that object has written the field since.
//: options -Xbatch
//: compiled ZeroStoreThroughAlias.replace
//: stress 5000
public class ZeroStoreThroughAlias {
    static class Node { int count; }
    static class Holder { Node node = new Node(); }

    static void replace(Holder first, Holder second) {
        Node fresh = new Node();
        first.node = fresh;
        second.node.count = 5;
        fresh.count = 0;
    }

    public static void main(String[] args) {
        Holder holder = new Holder();
        Holder[] holders = {holder, holder};
        long wrong = 0;
        for (int i = 0; i < 100_000; i++) {
            replace(holders[i & 1], holders[~i & 1]);
            if (holder.node.count != 0) wrong++;
        }
        System.out.println("wrong " + wrong);
    }
}
