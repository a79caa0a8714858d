public final class Till {
    public int price(int item) { return item % 7; }

    public static long total(Till till, int items) {
        long sum = 0;
        for (int item = 0; item < items; item++) sum += till.price(item);
        return sum;
    }
}
