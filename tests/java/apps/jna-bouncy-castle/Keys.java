import com.sun.jna.*;
import java.util.Arrays;
import org.bouncycastle.crypto.generators.SCrypt;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

public class Keys {
    public interface Order extends Callback { int invoke(Pointer first, Pointer second); }
    public interface C extends Library { void qsort(Pointer base, long count, long size, Order order); }

    public static void main(String[] args) {
        byte[] secret = SCrypt.generate("pass".getBytes(), "salt".getBytes(), 1 << 14, 8, 1, 32), signatures = new byte[64 * 200];
        for (int i = 0; i < 200; i++) Ed25519.sign(secret, 0, new byte[i], 0, i, signatures, 64 * i);
        Memory memory = new Memory(signatures.length);
        memory.write(0, signatures, 0, signatures.length);
        Native.load("c", C.class).qsort(memory, signatures.length / 4, 4, (first, second) -> Integer.compare(first.getInt(0), second.getInt(0)));
        System.out.println(Arrays.hashCode(memory.getByteArray(0, signatures.length)));
    }
}
