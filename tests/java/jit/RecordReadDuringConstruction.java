// A record's field that was read through another reference during construction has its value once the constructor has run.
//: jdks 17 21 25
//: options -Xbatch
//: compiled RecordReadDuringConstruction.make
//: stress 5000
public class RecordReadDuringConstruction {
    static Point[] latest = new Point[2];
    static int early;

    record Point(int x) {
        Point {
            latest[0] = this;
            early += latest[x >>> 31].x();
        }
    }

    static int make(int x) {
        new Point(x);
        return latest[x >>> 31].x();
    }

    public static void main(String[] args) {
        int wrong = 0;
        for (int i = 1; i < 100_000; i++) if (make(i) != i) wrong++;
        System.out.println("wrong " + wrong + ", early " + early);
    }
}
