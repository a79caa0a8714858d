public class Till {
    public static int price(int item) { return item % 7; }
}
