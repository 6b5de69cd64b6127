package bytecode;

import static support.Show.*;

/** Every arithmetic, comparison and conversion instruction, over the values where they have edges. */
public class Arithmetic {
    static final int[] INTS = {0, 1, -1, 2, 7, -7, 31, 32, 33, 65, 128, 32768, Integer.MAX_VALUE, Integer.MIN_VALUE};
    static final long[] LONGS = {0, 1, -1, 63, 64, -10, 1L << 32, (1L << 53) + 1, Long.MAX_VALUE, Long.MIN_VALUE};
    static final double[] DOUBLES = {0.0, -0.0, 1, -1.5, 0.1, 2147483647.5, -3e9, 1e19, -1e19, 1e300, Double.MIN_VALUE,
        Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};

    static String ints(int a, int b) {
        return java.util.Arrays.toString(new int[] {a + b, a - b, a * b, b == 0 ? 0 : a / b, b == 0 ? 0 : a % b, a << b,
            a >> b, a >>> b, a & b, a | b, a ^ b, -a, a / 7, a % 8, a / -1, a / 4, (byte) a, (char) a, (short) a, a += 1000})
            + (a < b) + (a <= b) + (a == b) + (float) a;
    }

    static String longs(long a, long b) {
        return java.util.Arrays.toString(new long[] {a + b, a - b, a * b, b == 0 ? 0 : a / b, b == 0 ? 0 : a % b, a << b,
            a >> b, a >>> b, a & b, a | b, a ^ b, -a, a / 10, a % 16, (int) a, Math.multiplyHigh(a, b),
            Long.numberOfLeadingZeros(a), Long.numberOfTrailingZeros(a), Long.bitCount(a), Long.reverseBytes(a)})
            + (a > b) + (a >= b) + (float) a + (double) a;
    }

    static String doubles(double a, double b) {
        return java.util.Arrays.toString(new double[] {a + b, a - b, a * b, a / b, a % b, -a, Math.min(a, b), Math.max(a, b),
            Math.abs(a), Math.sqrt(a), Math.floor(a), Math.rint(a), Math.fma(a, b, 1), StrictMath.pow(a, b)})
            + (a < b) + (a > b) + (a == b) + !(a <= b) + (int) a + " " + (long) a + " " + (float) a + " " + Math.round(a);
    }

    static String floats(float a, float b) {
        return java.util.Arrays.toString(new float[] {a + b, a - b, a * b, a / b, a % b, -a, Math.min(a, b)})
            + (a < b) + (a >= b) + (a != b) + (int) a + " " + (long) a + " " + (double) a;
    }

    public static void main(String[] args) {
        for (int a : INTS) for (int b : INTS) print(a + " " + b, ints(a, b));
        for (long a : LONGS) for (long b : LONGS) print(a + " " + b, longs(a, b));
        for (double a : DOUBLES) for (double b : DOUBLES) print(a + " " + b, doubles(a, b) + floats((float) a, (float) b));
        show("idiv", () -> INTS[1] / INTS[0]);
        show("lrem", () -> LONGS[1] % LONGS[0]);
        show("exact", () -> Math.addExact(INTS[12], 1));
    }
}
