// stress: no
package jit;

import static support.Show.*;

import java.util.*;

/** Loops that may run on vectors, and some that only look so, at every length and with arrays that may be the same. */
public class VectorLoops {
    static final Random random = new Random(3);

    interface Kernel<T> { long run(T a, T b, int n, int k); }

    static <T> void check(String name, java.util.function.Supplier<T> fresh, Kernel<T> kernel) {
        long sum = 0;
        for (int round = 0; round < 900; round++) {
            T a = fresh.get();
            T b = round % 5 == 4 ? a : fresh.get();
            sum = sum * 31 + kernel.run(a, b, 90 - round % 93, round % 9) + Arrays.deepHashCode(new Object[] {a, b});
        }
        print(name, sum);
    }

    static int[] ints() { return random.ints(100).toArray(); }
    static long[] longs() { return random.longs(100).toArray(); }
    static double[] doubles() { return random.doubles(100, -1, 9).toArray(); }
    static char[] chars() { return new String(random.ints(100, 0, 0xd000).toArray(), 0, 100).toCharArray(); }

    static byte[] bytes() {
        byte[] bytes = new byte[100];
        random.nextBytes(bytes);
        return bytes;
    }

    static float[] floats() {
        float[] floats = new float[100];
        for (int i = 0; i < floats.length; i++) floats[i] = random.nextFloat();
        return floats;
    }

    public static void main(String[] arguments) {
        check("ints", VectorLoops::ints, (a, b, n, k) -> {
            for (int i = 0; i < n; i++) a[i] = (a[i] * b[i] + k ^ b[i] >> 3) - (a[i] << 5 | b[i] >>> 7);
            return 0;
        });
        check("clamp", VectorLoops::ints, (a, b, n, k) -> {
            for (int i = k; i <= n; i++) a[i] = Math.max(Math.min(b[i], 1 << 30), -k) & 0xfff0fff;
            return 0;
        });
        check("shifted", VectorLoops::ints, (a, b, n, k) -> {
            for (int i = 0; i < n; i++) a[i + k] = b[i] + 1;
            return 0;
        });
        check("prefix sums", VectorLoops::ints, (a, b, n, k) -> {
            for (int i = 1; i < n; i++) a[i] += a[i - 1];
            return 0;
        });
        check("dot product", VectorLoops::ints, (a, b, n, k) -> {
            int sum = k;
            for (int i = 0; i < n; i++) sum += a[i] * b[i + 2];
            return sum;
        });
        check("running sum", VectorLoops::ints, (a, b, n, k) -> {
            int sum = k;
            for (int i = 0; i < n; i++) b[i] = sum += a[i];
            return sum;
        });
        check("counter as a value", VectorLoops::ints, (a, b, n, k) -> {
            for (int i = 0; i < n; i++) a[i] = i + k;
            return 0;
        });
        check("longs", VectorLoops::longs, (a, b, n, k) -> {
            long sum = k;
            for (int i = 0; i < n; i++) sum += a[i] = (a[i] & ~b[i]) - (b[i] << 33 ^ a[i] >>> 9);
            return sum;
        });
        check("bytes", VectorLoops::bytes, (a, b, n, k) -> {
            for (int i = 0; i < n; i++) a[i] = (byte) ((a[i] ^ b[i + k]) + 200 - k);
            return 0;
        });
        check("high bits of bytes", VectorLoops::bytes, (a, b, n, k) -> {
            for (int i = 0; i < n; i++) a[i] = (byte) (a[i] + b[i] >> 1);
            return 0;
        });
        check("chars", VectorLoops::chars, (a, b, n, k) -> {
            for (int i = 0; i < n; i++) a[i] = (char) (a[i] * b[i] - k + 7);
            return 0;
        });
        check("stencil", VectorLoops::floats, (a, b, n, k) -> {
            for (int i = 1; i < n; i++) a[i] = (b[i - 1] + b[i + 1] - 2 * b[i]) / 3f;
            return 0;
        });
        check("doubles", VectorLoops::doubles, (a, b, n, k) -> {
            double factor = k;
            for (int i = 0; i < n; i++) a[i] = Math.sqrt(a[i]) * factor - b[i] / 7 + 0.5;
            return 0;
        });
        check("sum in order", VectorLoops::doubles, (a, b, n, k) -> {
            double sum = 0;
            for (int i = 0; i < n; i++) sum += a[i];
            return Double.doubleToLongBits(sum);
        });
    }
}
