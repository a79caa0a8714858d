// The library's hot spots, hot enough to run as native routines, on all short lengths and alignments and on a few long
// ones. Each family runs twice: the library's own code does most of the first round, and the routines all of the second.
//: modes tiered
//: options -Xbatch
//: compiled Routines.checksum Routines.search
import java.lang.reflect.Array;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.*;
import java.security.MessageDigest;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.zip.*;

public class Routines {
    static final int LENGTHS = 72, OFFSETS = 9;
    static final byte[] BYTES = new byte[1_200_000];

    interface Range {
        long of(int offset, int length) throws Exception;
    }

    static void family(String name, int longest, Range range) throws Exception {
        long[] hashes = new long[2];
        for (int round = 0; round < 2; round++) {
            for (int length = 0; length < LENGTHS; length++)
                for (int offset = 0; offset < OFFSETS; offset++) hashes[round] = hashes[round] * 31 + range.of(offset, length);
            for (int length = LENGTHS; length < longest; length = length * 4 - 33) hashes[round] = hashes[round] * 31 + range.of(3, length);
        }
        System.out.println(name + " " + hashes[0] + " " + (hashes[0] == hashes[1]));
    }

    static long orFailure(Callable<Object> call) {
        try {
            return Arrays.deepHashCode(new Object[] {call.call()});
        } catch (Exception e) {
            return e.getClass().getName().hashCode();
        }
    }

    static long checksum(Checksum sum, int offset, int length) {
        sum.update(BYTES, offset, length);
        sum.update(length);
        sum.update(BYTES, length, offset);
        return sum.getValue();
    }

    /** Letters up to `highest`, with one other character at `odd`, if that lies within. */
    static String text(int length, int highest, int odd, char other) {
        char[] chars = new char[length];
        for (int i = 0; i < length; i++) chars[i] = i == odd ? other : (char) (highest - (BYTES[i] & 3));
        return new String(chars);
    }

    static long search(String text, String part, int from) {
        char last = part.isEmpty() ? 'c' : part.charAt(part.length() - 1);
        return text.indexOf(part) + 3L * text.indexOf(part, from) + 5L * text.indexOf(last, from) + 7L * text.indexOf(last + 256)
            + 11L * text.compareTo(part) + 13L * part.compareTo(text) + (text.equals(part) ? 17 : 0) + 19L * text.hashCode();
    }

    static long code(String text, Charset charset, int offset) {
        byte[] bytes = text.getBytes(charset);
        int skipped = Math.min(offset, bytes.length);
        char[] chars = new char[text.length() + offset];
        text.getChars(0, text.length(), chars, offset);
        ByteBuffer encoded = charset.encode(java.nio.CharBuffer.wrap(chars, offset, text.length()));
        return Arrays.hashCode(bytes) + 3L * new String(bytes, skipped, bytes.length - skipped, charset).hashCode() + 5L * Arrays.hashCode(chars)
            + 7L * encoded.hashCode() + 11L * charset.decode(encoded).hashCode() + 13L * new StringBuilder(text).append('\u20ac').append(text).toString().hashCode();
    }

    static long copies(int offset, int length) {
        byte[] bytes = Arrays.copyOfRange(BYTES, offset, offset + length), other = bytes.clone();
        int[] ints = new int[length];
        String[] strings = new String[length];
        for (int i = 0; i < length; i++) ints[i] = bytes[i] * 1001;
        for (int i = 0; i < length; i += 1 + length / 50) strings[i] = "" + i;
        if (offset < length) other[length - 1 - offset]++;
        Object[] mixed = Arrays.copyOf(strings, length + offset, Object[].class);
        if (offset == 5) mixed[length] = offset;
        return Arrays.hashCode(Arrays.copyOf(bytes, offset * 9)) + 3L * Arrays.hashCode(Arrays.copyOf(ints.clone(), length + offset))
            + 5L * ByteBuffer.wrap(bytes).compareTo(ByteBuffer.wrap(other)) + (Arrays.equals(bytes, other) ? 7 : 0)
            + 11L * orFailure(() -> Arrays.copyOfRange(strings, offset, offset + length / 2)) + 13L * orFailure(() -> Arrays.copyOf(mixed, length + 1, String[].class))
            + 17L * orFailure(() -> Array.getLength(Array.newInstance(offset % 2 == 0 ? long.class : String.class, length - 2)))
            + 19L * ((ArrayList<?>) new ArrayList<>(Arrays.asList(mixed)).clone()).hashCode()
            + 23L * ((ByteBuffer) ByteBuffer.allocate(length + 9).put(BYTES, 0, offset).put(bytes).flip()).hashCode();
    }

    static long base64(int offset, int length) {
        byte[] plain = Arrays.copyOfRange(BYTES, offset, offset + length);
        byte[] basic = Base64.getEncoder().encode(plain), url = Base64.getUrlEncoder().withoutPadding().encode(plain), mime = Base64.getMimeEncoder().encode(plain);
        byte[] broken = basic.clone();
        if (length > 0) broken[offset * 7 % broken.length] = (byte) "=*\n-\u00e9".charAt(length % 5);
        return Arrays.deepHashCode(new Object[] {basic, url, mime, Base64.getDecoder().decode(basic), Base64.getUrlDecoder().decode(url), Base64.getMimeDecoder().decode(mime)})
            + 3 * orFailure(() -> Base64.getDecoder().decode(broken)) + 5 * orFailure(() -> Base64.getMimeDecoder().decode(broken));
    }

    static long bigNumbers(int offset, int length) {
        BigInteger a = new BigInteger(1, Arrays.copyOfRange(BYTES, 9, 9 + length * 3)), b = BigInteger.ONE.shiftLeft(offset * 45 + 1).subtract(BigInteger.ONE);
        return a.multiply(b).hashCode() + 3L * a.multiply(a).hashCode() + 5L * b.pow(9).hashCode() + 7L * a.shiftLeft(offset * 7).hashCode()
            + 11L * a.negate().shiftRight(offset * 5).hashCode() + 13L * a.modPow(BigInteger.valueOf(11), b).hashCode();
    }

    static long classes(Class<?> a, Class<?> b) {
        return (a.isArray() ? 1 : 0) + (a.isPrimitive() ? 2 : 0) + (a.isInterface() ? 4 : 0) + (a.isAssignableFrom(b) ? 8 : 0)
            + 16L * a.getModifiers() + String.valueOf(a.getSuperclass()).hashCode();
    }

    public static void main(String[] args) throws Exception {
        new Random(1).nextBytes(BYTES);
        ByteBuffer direct = ByteBuffer.allocateDirect(BYTES.length).put(BYTES);
        family("CRC-32 and Adler-32", BYTES.length, (offset, length) -> {
            CRC32 crc = new CRC32();
            Adler32 adler = new Adler32();
            crc.update((ByteBuffer) direct.limit(offset + length).position(offset));
            adler.update((ByteBuffer) direct.position(offset));
            return checksum(crc, offset, length) * 3 + checksum(adler, offset, length);
        });
        if (!System.getProperty("java.version").startsWith("1.")) {
            Class<? extends Checksum> castagnoli = Class.forName("java.util.zip.CRC32C").asSubclass(Checksum.class);
            family("CRC-32C", BYTES.length, (offset, length) -> {
                Checksum sum = castagnoli.getConstructor().newInstance();
                castagnoli.getMethod("update", ByteBuffer.class).invoke(sum, direct.limit(offset + length).position(offset));
                return checksum(sum, offset, length);
            });
        }
        for (String name : new String[] {"MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512", "SHA3-256"}) {
            if (java.security.Security.getProviders("MessageDigest." + name) == null) continue;
            MessageDigest digest = MessageDigest.getInstance(name);
            family(name, 200_000, (offset, length) -> {
                digest.update(BYTES, 0, offset);
                digest.update(BYTES, offset, length * 4 + offset);
                return Arrays.hashCode(digest.digest());
            });
        }
        for (int highest : new int[] {'d', 0xe9, 0x3b4}) {
            family("searches below " + highest, 20_000, (offset, length) -> {
                String text = text(length, highest, length - offset, 'c');
                return search(text, text.substring(Math.max(0, length - offset - 1)), offset - 1) + 3 * search(text, text(length, highest, offset * 8, 'c'), 0)
                    + 5 * search(text, text(offset, 'd', -1, ' '), length - 2) + 7 * search(text, text(offset % 3, 0x3b4, -1, ' '), 1);
            });
            for (Charset charset : new Charset[] {StandardCharsets.UTF_8, StandardCharsets.ISO_8859_1, StandardCharsets.US_ASCII})
                family(charset + " below " + highest, 20_000, (offset, length) -> code(text(length, highest, offset * 9, offset % 2 == 0 ? '\u0080' : '\u0100'), charset, offset));
        }
        family("copies", 200_000, Routines::copies);
        family("Base64", 200_000, Routines::base64);
        family("big numbers", 1000, Routines::bigNumbers);
        Class<?>[] classes = {int.class, void.class, int[].class, Object.class, Object[].class, List.class, List[][].class, ArrayList.class, Map.Entry.class};
        family("classes", 0, (offset, length) -> classes(classes[offset], classes[length % classes.length]));
    }
}
