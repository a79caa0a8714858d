public class Target {
    public static void main(String[] args) throws Exception {
        System.setProperty("target.late", "caf\u00e9");
        System.out.println("ready");
        System.in.read();
    }
}
