// Dynamic programming over strings, and a regular expression.
import helpers.Benchmark;
import java.util.*;

public class EditDistance extends Benchmark {
    static int distance(String a, String b) {
        int[] above = new int[b.length() + 1], row = new int[b.length() + 1];
        Arrays.setAll(above, i -> i);
        for (int i = 1; i <= a.length(); i++) {
            row[0] = i;
            for (int j = 1; j <= b.length(); j++) {
                row[j] = Math.min(Math.min(above[j], row[j - 1]) + 1, above[j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1));
            }
            int[] spare = above; above = row; row = spare;
        }
        return above[b.length()];
    }

    @Override protected long iteration(int round) {
        Random random = new Random(round);
        long sum = 0;
        for (int i = 0; i < 100; i++) {
            StringBuffer text = new StringBuffer();
            for (int j = 0; j < 400; j++) text.append("acgt".charAt(random.nextInt(4)));
            sum += distance(text.toString(), text.reverse().toString().replaceAll("(a+)c|gg", "$1"));
        }
        return sum;
    }

    public static void main(String[] args) throws Exception { new EditDistance().time(args); }
}
