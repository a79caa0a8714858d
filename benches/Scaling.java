import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/** Defines, verifies and runs generated classes. Arguments: their number, the branches in each, and its constants. */
public class Scaling extends ClassLoader {
    static byte[] generate(String name, int branches, int constants) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeLong(0xcafebabe_0000_0034L);
        out.writeShort(9 + constants);
        for (String text : new String[] {name, "java/lang/Object", "run", "(I)I", "Code", "StackMapTable"}) {
            out.writeByte(1);
            out.writeUTF(text);
        }
        out.write(new byte[] {7, 0, 1, 7, 0, 2});
        for (int i = 0; i < constants; i++) {
            out.writeByte(1);
            out.writeUTF("constant" + i);
        }
        // A public class with no interfaces or fields, and one public static method.
        for (int word : new int[] {0x21, 7, 8, 0, 0, 1, 9, 3, 4, 1, 5}) out.writeShort(word);
        out.writeInt(12 + (7 * branches + 2) + (8 + branches));
        out.writeInt(0x0001_0001);
        out.writeInt(7 * branches + 2);
        // if (n != 0) n++;
        for (int i = 0; i < branches; i++) out.write(new byte[] {0x1a, (byte) 0x99, 0, 6, (byte) 0x84, 0, 1});
        out.write(new byte[] {0x1a, (byte) 0xac, 0, 0, 0, 1, 0, 6});
        out.writeInt(2 + branches);
        out.writeShort(branches);
        for (int i = 0; i < branches; i++) out.writeByte(i == 0 ? 7 : 6);
        out.writeShort(0);
        return bytes.toByteArray();
    }

    static long residentKilobytes() throws IOException {
        String line = Files.readAllLines(Paths.get("/proc/self/status")).stream().filter(l -> l.startsWith("VmRSS")).findAny().get();
        return Long.parseLong(line.replaceAll("\\D", ""));
    }

    public static void main(String[] args) throws Exception {
        int classes = Integer.parseInt(args[0]), branches = Integer.parseInt(args[1]), constants = Integer.parseInt(args[2]);
        List<byte[]> files = new ArrayList<>();
        for (int i = 0; i < classes; i++) files.add(generate("C" + i, branches, constants));
        Scaling loader = new Scaling();
        System.gc();
        long before = residentKilobytes(), start = System.nanoTime();
        for (byte[] file : files) {
            Object result = loader.defineClass(null, file, 0, file.length).getMethod("run", int.class).invoke(null, 1);
            if (!result.equals(branches + 1)) throw new AssertionError(result);
        }
        long millis = (System.nanoTime() - start) / 1_000_000;
        System.gc();
        long megabytes = (residentKilobytes() - before) / 1024;
        System.out.printf("| %d | %d | %d | %d | %d |%n", files.size(), 7 * branches + 2, constants, millis, megabytes);
        java.lang.ref.Reference.reachabilityFence(loader);
    }
}
