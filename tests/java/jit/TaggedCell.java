// A new object keeps its fields when compiled code is left, although a shared method can also cast it to another class.
//: options -Xbatch
//: compiled TaggedCell.work
//: stress 5000
public class TaggedCell {
    static final class Cell { Object value; }
    static final class Count { int n; }
    static final class Ratio { float r; }

    static int read(Cell cell, boolean isRatio) {
        return isRatio ? (int) ((Ratio) cell.value).r : ((Count) cell.value).n;
    }

    static int work(int n, boolean isRatio, boolean report) {
        Cell cell = new Cell();
        Count count = new Count();
        count.n = n;
        cell.value = count;
        int sum = 0;
        for (int i = 0; i < 3; i++) sum += read(cell, isRatio);
        if (report) System.out.println("count " + count.n);
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Cell ratio = new Cell();
        ratio.value = new Ratio();
        for (int round = 0; round < 20; round++) {
            for (int i = 0; i < 20_000; i++) { read(ratio, true); work(i, false, false); }
            Thread.sleep(10);
        }
        work(42, false, true);
    }
}
