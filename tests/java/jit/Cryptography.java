// The library's ciphers and Montgomery multiplication, hot enough to run as native routines: every key size, all short
// lengths and alignments, in place and across calls, and lengths that take many slices.
//: modes tiered
//: options -Xbatch
//: compiled Cryptography.inPieces
import java.math.BigInteger;
import java.security.NoSuchAlgorithmException;
import java.security.spec.AlgorithmParameterSpec;
import java.util.*;
import javax.crypto.Cipher;
import javax.crypto.spec.*;

public class Cryptography {
    static final byte[] DATA = new byte[700_000];
    static int nonces;

    /** Some counters start just below a carry. */
    static AlgorithmParameterSpec parameters(String name) {
        byte[] nonce = Arrays.copyOfRange(DATA, ++nonces, nonces + 16);
        if (nonces % 3 == 0) Arrays.fill(nonce, nonces % 13, 15, (byte) -1);
        if (name.contains("GCM")) return new GCMParameterSpec(128, nonce, 0, nonces % 5 == 0 ? 16 : 12);
        return name.contains("ECB") ? null : new IvParameterSpec(nonce, 0, name.startsWith("AES") ? 16 : 12);
    }

    /** Turns `length` bytes at `offset` into their result, at the start of the same array. */
    static int inPieces(Cipher cipher, byte[] bytes, int offset, int length) throws Exception {
        int first = length / 3, done = cipher.update(bytes, offset, first, bytes, 0);
        return done + cipher.doFinal(bytes, offset + first, length - first, bytes, done);
    }

    static int roundTrip(String name, Cipher sender, Cipher receiver, int offset, int length) throws Exception {
        boolean isAes = name.startsWith("AES");
        SecretKeySpec key = new SecretKeySpec(DATA, offset, isAes ? 16 + length % 3 * 8 : 32, isAes ? "AES" : "ChaCha20");
        AlgorithmParameterSpec parameters = parameters(name);
        sender.init(Cipher.ENCRYPT_MODE, key, parameters);
        receiver.init(Cipher.DECRYPT_MODE, key, parameters);
        byte[] bytes = Arrays.copyOf(DATA, offset + length + 32);
        byte[] secret = Arrays.copyOf(bytes, inPieces(sender, bytes, offset, length));
        if (!Arrays.equals(receiver.doFinal(secret), Arrays.copyOfRange(DATA, offset, offset + length))) throw new AssertionError(name + " " + length);
        return Arrays.hashCode(secret);
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(6);
        random.nextBytes(DATA);
        for (String name : new String[] {"AES/CBC/PKCS5Padding", "AES/ECB/PKCS5Padding", "AES/CTR/NoPadding", "AES/GCM/NoPadding", "AES/OFB/NoPadding", "ChaCha20-Poly1305"}) {
            try {
                Cipher sender = Cipher.getInstance(name), receiver = Cipher.getInstance(name);
                long hash = 0;
                for (int round = 0; round < 9; round++)
                    for (int length = 0; length < 300; length++) hash = hash * 31 + roundTrip(name, sender, receiver, (length + round) % 9, length);
                for (int length : new int[] {1023, 4096, 65_537, 600_003}) hash = hash * 31 + roundTrip(name, sender, receiver, 1, length);
                System.out.println(name + " " + hash);
            } catch (NoSuchAlgorithmException e) {
                System.out.println(name + " is not in this JDK");
            }
        }
        long hash = 0;
        for (int bits = 2; bits < 1100; bits += 5) {
            BigInteger modulus = bits % 3 == 0 ? BigInteger.ONE.shiftLeft(bits / 64 * 64 + 64).subtract(BigInteger.ONE) : new BigInteger(bits, random).setBit(0).setBit(bits);
            BigInteger base = bits % 7 == 0 ? modulus.subtract(BigInteger.ONE) : new BigInteger(bits + 9, random);
            hash = hash * 31 + base.modPow(new BigInteger(300, random), modulus).hashCode();
        }
        System.out.println(hash);
    }
}
