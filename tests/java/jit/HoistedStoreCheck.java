// An array store in a loop is checked only behind the test that the target is an array, also when its class was read before.
//: options -Xbatch
//: compiled HoistedStoreCheck.fill
//: stress 5000
public class HoistedStoreCheck {
    static int fill(Object target, Object value, int rounds) {
        int done = target.getClass() == value.getClass() ? 1 : 0;
        for (int i = 0; i < rounds; i++) {
            if (target instanceof Object[]) {
                ((Object[]) target)[i] = value;
                done += 2;
            } else {
                done += 3;
            }
        }
        return done;
    }

    public static void main(String[] args) {
        Object[] targets = {new String[4], new CharSequence[4], new Object[4], new Comparable<?>[4], "no array"};
        long total = 0;
        for (int i = 0; i < 100_000; i++) total += fill(targets[i % targets.length], "text", 4);
        System.out.println("total " + total);
    }
}
