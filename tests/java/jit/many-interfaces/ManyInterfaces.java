public class ManyInterfaces {
    public static void main(String[] args) {
        Object[] receivers = {new Wide0(), new Wide1(), new Wide2(), new Wide3(), "none"};
        long sum = 0;
        for (int round = 0; round < 40; round++) {
            for (Object receiver : receivers) {
                for (int face = 0; face < 300; face++) sum = sum * 31 + Faces.ask(receiver, face);
            }
        }
        System.out.println(sum);
    }
}
