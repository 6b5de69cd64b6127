// stress: no
package jit;

import static support.Show.*;

/** Loops that only count, which the compiler jumps to the end of, with limits at which counters wrap. */
public class CountingLoops {
    interface Loop { long run(int from, int to, int k); }

    static final Loop[] LOOPS = {
        (from, to, k) -> { int x = 1; for (int i = from; i < to; i++) x += k; return x; },
        (from, to, k) -> { long x = 1; int i = from; for (; i < to; i += 7) x = x + k - 3L; return x ^ i; },
        (from, to, k) -> { int i = to; long x = 0; for (; i >= from && from != Integer.MIN_VALUE; i--) x -= k; return x + i; },
        (from, to, k) -> { int i = to; for (; i > from; i -= 11); return i; },
        (from, to, k) -> { int i = from, x = 0; do x += k; while ((i += 3) <= to); return x * 31L + i; },
        (from, to, k) -> { long i = (long) from << 32, end = i + (to - from), x = 0; for (; i < end; i++) x += k; return x + i; },
        (from, to, k) -> { long i = to, x = 0; for (; i >= from; i -= 5) x++; return x * 31 + i; },
        (from, to, k) -> { int x = 0; for (int i = from; i < to; i++) for (int j = 0; j < (k & 7); j++) x += 2; return x; },
        (from, to, k) -> { int x = 0, unused = 1; for (int i = from; i < to; i++) { x++; unused *= 3; } return x; },
        (from, to, k) -> { int x = 1; for (int i = from; i < to; i++) x = x * 3 + k; return x; },
        (from, to, k) -> { int x = 0, last = 0; for (int i = from; i < to; i++) { last = x ^ i; x += k; } return last; },
    };

    /** Its counter wraps several times before it lands beyond the limit. */
    static long wrapping(int from, int to) {
        long rounds = 0;
        int i = from;
        for (; i < to; i += 1_000_000_007) rounds++;
        return rounds * 31 + i;
    }

    static long enteredWhileRunning(int rounds) {
        long sum = 0;
        for (int i = 0; i < rounds; i++) sum += 3;
        return sum;
    }

    public static void main(String[] args) {
        int[] starts = {0, -20, 5, Integer.MAX_VALUE - 80, Integer.MIN_VALUE + 40};
        for (int n = 0; n < LOOPS.length; n++) {
            long sum = 0;
            for (int round = 0; round < 4000; round++) {
                int from = starts[round % 5];
                sum = sum * 31 + LOOPS[n].run(from, from + round % 61 - 9, round * 1_234_567);
            }
            print("loop " + n, sum);
        }
        long sum = 0;
        for (int round = 0; round < 4000; round++) sum = sum * 31 + wrapping(round * 99_991, Integer.MAX_VALUE - 40_000_000 - round);
        print("wrapping", sum);
        print("entered while running", enteredWhileRunning(3_000_000));
    }
}
