// stress: no
package jit;

import static java.nio.charset.StandardCharsets.*;
import static support.Show.*;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.*;
import java.util.zip.*;
import javax.crypto.Cipher;
import javax.crypto.spec.*;

/** The methods that have hand-written routines, at every length around their vectors' widths. */
public class Routines {
    static final Random random = new Random(7);
    static long sum;

    static void add(long value) { sum = sum * 1000003 + value; }
    static void add(byte[] bytes) { add(Arrays.hashCode(bytes)); }

    static void section(String name, int lengths, Sized body) throws Exception {
        sum = 0;
        for (int length = 0; length < lengths; length++) body.run(length);
        print(name, sum);
    }

    interface Sized { void run(int length) throws Exception; }

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    static String text(int length, String alphabet) {
        char[] chars = new char[length];
        for (int i = 0; i < length; i++) chars[i] = alphabet.charAt(random.nextInt(40) == 0 ? 2 : random.nextInt(2));
        return new String(chars);
    }

    static void strings(int length) {
        for (String alphabet : List.of("abc", "ab\u00e9", "ab\u20ac")) {
            String one = text(length, alphabet);
            for (int at = 0; at <= length; at++) {
                String other = one.substring(0, at) + text(1, alphabet) + one.substring(Math.min(at + 1, length));
                add(one.equals(other) ? 1 : 0);
                add(one.compareTo(other));
                add(one.indexOf(alphabet.charAt(2), at));
                add(one.indexOf(text(1 + at % 7, alphabet), at / 2));
                add(Arrays.mismatch(one.toCharArray(), other.toCharArray()));
            }
            add((one + one).indexOf(one.substring(length / 9), length / 8));
            add(one.hashCode());
            add(new StringBuilder("\u0394").append(one).substring(1).hashCode());
            for (var charset : List.of(UTF_8, ISO_8859_1, US_ASCII)) {
                add(new String(one.getBytes(charset), charset).hashCode());
                add(charset.encode(java.nio.CharBuffer.wrap(one.toCharArray())).hashCode());
            }
        }
    }

    static void fills(int length) {
        byte[] bytes = new byte[length + 4];
        char[] chars = new char[length + 4];
        int[] ints = new int[length];
        double[] doubles = new double[length + 4];
        Object[] objects = new String[length + 4];
        Arrays.fill(bytes, 1, length + 1, (byte) -length);
        Arrays.fill(chars, 3, length + 3, (char) -length);
        Arrays.fill(ints, length << 8);
        Arrays.fill(doubles, 1, length + 1, -0.0);
        Arrays.fill(objects, 2, length + 2, "x" + length);
        add(Arrays.deepHashCode(new Object[] {bytes, chars, ints, doubles, objects}));
    }

    static void digests(int length) throws Exception {
        byte[] input = bytes(length + 3);
        for (String name : List.of("MD5", "SHA-1", "SHA-256", "SHA-384", "SHA-512/256"))
            add(MessageDigest.getInstance(name).digest(input));
        for (Checksum checksum : List.of(new CRC32(), new CRC32C())) {
            checksum.update(length);
            checksum.update(input, 3, length);
            checksum.update(ByteBuffer.allocateDirect(input.length).put(input).position(1));
            add(checksum.getValue());
        }
    }

    static void ciphers(int step) throws Exception {
        SecretKeySpec key = new SecretKeySpec(bytes(16 + step % 3 * 8), "AES");
        byte[] nearlyWrapping = new byte[16];
        Arrays.fill(nearlyWrapping, step % 9, 16, (byte) -1);
        nearlyWrapping[15] -= step % 11;
        for (String mode : List.of("GCM/NoPadding", "CTR/NoPadding", "CBC/PKCS5Padding")) {
            var parameters = mode.startsWith("GCM") ? new GCMParameterSpec(128, bytes(12)) : new IvParameterSpec(nearlyWrapping);
            Cipher cipher = Cipher.getInstance("AES/" + mode);
            byte[] plain = bytes(step * 13);
            byte[] sealed = new byte[plain.length + 16];
            cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
            int size = cipher.update(plain, 0, step, sealed);
            size += cipher.doFinal(plain, step, plain.length - step, sealed, size);
            add(sealed);
            cipher.init(Cipher.DECRYPT_MODE, key, parameters);
            add(cipher.doFinal(sealed, 0, size));
        }
    }

    static void bigIntegers(int step) {
        BigInteger number = new BigInteger(step * 45 + 1, random);
        add(number.pow(2).hashCode());
        for (int bits = 33; bits < 3000; bits += 97) add(number.multiply(new BigInteger(bits, random)).hashCode());
        add(number.modPow(BigInteger.valueOf(65539), new BigInteger(step * 32 + 32, random).setBit(0)).hashCode());
        add(number.modPow(BigInteger.TEN, BigInteger.ONE.shiftLeft(step * 32 + 32).subtract(BigInteger.ONE)).hashCode());
    }

    public static void main(String[] arguments) throws Exception {
        section("strings", 80, Routines::strings);
        section("fills", 70, Routines::fills);
        section("digests", 300, Routines::digests);
        section("ciphers", 60, Routines::ciphers);
        section("big integers", 60, Routines::bigIntegers);
        run("fill null", () -> Arrays.fill((int[]) null, 1));
        run("fill backwards", () -> Arrays.fill(new long[4], 3, 2, 1));
        run("fill past the end", () -> Arrays.fill(new byte[4], 3, 5, (byte) 1));
        run("fill with the wrong class", () -> Arrays.fill(new String[4], 1));
        double[] special = {0, -0.0, 1, -1, 2, -2, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
        for (double base : special) {
            double large = 0x1.81ae0dffa3b33p959 * Math.signum(base), steep = 0x1.604759040fb6fp68;
            print("within an ulp", Math.abs(Math.sin(large) - StrictMath.sin(large)) <= Math.ulp(StrictMath.sin(large))
                && Math.abs(Math.tan(steep) - StrictMath.tan(steep)) <= Math.ulp(StrictMath.tan(steep)));
            print("root of " + base, Math.pow(base * 0.0013831258644536654, 0.5));
            print("powers of " + base, Arrays.stream(special).map(exponent -> Math.pow(base, exponent)).toArray());
            print("functions of " + base, new float[] {(float) Math.sin(base), (float) Math.cos(base),
                (float) Math.tan(base), (float) Math.exp(base), (float) Math.log(base)});
        }
    }
}
