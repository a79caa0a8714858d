public class Basket {
    static int cost(String item, int count) {
        int price = item.length();
        return price * count;
    }

    public static void main(String[] args) {
        System.out.println("total = " + cost("apples", 3));
    }
}
