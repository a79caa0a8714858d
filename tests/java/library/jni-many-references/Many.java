public class Many {
    static native long holdLocals(Object object, int count);
    static native long holdGlobals(Object object, int count, boolean weak);
    static native long juggle(String[] texts, int steps, boolean frames);

    public static void main(String[] args) {
        System.loadLibrary("many");
        System.out.println(holdLocals("local", 4_300_000));
        System.out.println(holdGlobals("global", 200_000, false) + " " + holdGlobals("weak", 200_000, true));
        String[] texts = {"a", "bb", "ccc"};
        System.out.println(juggle(texts, 300_000, false) + " " + juggle(texts, 30_000, true));

        // Interned strings die young, and those that live keep their identity.
        String[] kept = new String[100];
        for (int i = 0; i < 400_000; i++) {
            String text = Integer.toString(i).intern();
            if (i % 4000 == 0) kept[i / 4000] = text;
        }
        int same = 0;
        for (int i = 0; i < kept.length; i++) same += kept[i] == Integer.toString(i * 4000).intern() ? 1 : 0;
        System.out.println(same);
    }
}
