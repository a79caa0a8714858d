// The library's AES and Montgomery multiplication, hot enough to run as native routines, on every key and operand size.
//: modes tiered xcomp
//: options -Xbatch
//: compiled java.math.BigInteger.oddModPow com.sun.crypto.provider.CipherBlockChaining.implEncrypt
import java.math.BigInteger;
import java.util.*;
import javax.crypto.Cipher;
import javax.crypto.spec.*;

public class Cryptography {
    public static void main(String[] args) throws Exception {
        Random random = new Random(6);
        for (int round = 0; round < 9; round++) {
            byte[] key = new byte[16 + round % 3 * 8], data = new byte[200_003];
            random.nextBytes(key);
            random.nextBytes(data);
            Cipher cipher = Cipher.getInstance("AES/CBC/PKCS5Padding");
            cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), new IvParameterSpec(data, 0, 16));
            byte[] secret = cipher.doFinal(data);
            cipher.init(Cipher.DECRYPT_MODE, new SecretKeySpec(key, "AES"), new IvParameterSpec(data, 0, 16));
            System.out.println(Arrays.hashCode(secret) + " " + Arrays.equals(data, cipher.doFinal(secret)));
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
