// Digests, AES and big-number powers, for which HotSpot has hand-written code.
import helpers.Benchmark;
import java.util.*;

public class Cryptography extends Benchmark {
    @Override protected long iteration(int round) throws Exception {
        Random random = new Random(round);
        byte[] data = new byte[1 << 21];
        random.nextBytes(data);
        javax.crypto.Cipher cipher = javax.crypto.Cipher.getInstance("AES/CBC/NoPadding");
        cipher.init(javax.crypto.Cipher.ENCRYPT_MODE, new javax.crypto.spec.SecretKeySpec(data, 0, 16, "AES"), new javax.crypto.spec.IvParameterSpec(data, 16, 16));
        long sum = Arrays.hashCode(java.security.MessageDigest.getInstance("SHA-256").digest(cipher.doFinal(data)));
        java.math.BigInteger modulus = new java.math.BigInteger(2048, random).setBit(0);
        for (int i = 0; i < 4; i++) sum += new java.math.BigInteger(2000, random).modPow(modulus, modulus).longValue();
        return sum;
    }

    public static void main(String[] args) throws Exception { new Cryptography().time(args); }
}
