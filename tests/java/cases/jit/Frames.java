package jit;

import static support.Show.*;

import java.util.Arrays;

/** What must be seen of objects, locks and frames that an optimiser has removed, once a rare path is taken. */
public class Frames {
    static final int HOT = 40_000;
    static Object escaped;

    static final class Box {
        long number;
        double real;
        Box other;
        final int[] cells = new int[2];

        synchronized long bump(boolean rare) {
            number++;
            if (rare) {
                System.gc();
                escaped = this;
                print("locked", Thread.holdsLock(this) + " " + Thread.holdsLock(other));
            }
            return number;
        }
    }

    static long virtualObjects(int i, boolean rare) {
        Box first = new Box();
        Box second = new Box();
        first.other = second;
        second.other = first;
        first.number = (long) i << 33;
        second.real = i / 4.0;
        first.cells[1] = i;
        Integer boxed = i & 63;
        synchronized (second) {
            long result = first.bump(rare);
            if (rare) print("same objects", (escaped == first) + " " + (first.other.other == escaped) + " " + second.real + " " + (boxed == Integer.valueOf(i & 63)));
            return result + first.cells[1];
        }
    }

    static int inner(int[] values, int at) { return 100 / values[at]; }
    static int middle(int[] values, int at) { synchronized (values) { return inner(values, at) + 1; } }

    static String caught(int[] values, int at) {
        int progress = 1;
        try {
            progress += middle(values, at);
            progress += middle(values, at + 1);
            return null;
        } catch (RuntimeException failure) {
            return progress + " " + Thread.holdsLock(values) + " " + failure + Arrays.asList(failure.getStackTrace()).subList(0, 3);
        }
    }

    /** The stores before a failing index must have happened, and none after it. */
    static void fill(int[] values, int from, int to, int step, int offset) {
        for (int i = from; i < to; i += step) values[i + offset] = i;
    }

    static int countUp(int from, int last) {
        int rounds = 0;
        for (int i = from; i <= last && rounds < 9; i++) rounds++;
        return rounds;
    }

    static int aliased(int[] one, int[] other, Box left, Box right) {
        one[0] = 1;
        other[0] = 2;
        left.number = 10;
        right.number = 20;
        return one[0] + (int) left.number;
    }

    public static void main(String[] args) {
        long sum = 0;
        int[] values = {1, 2, 0};
        int[] scratch = new int[6];
        Box box = new Box();
        for (int i = 0; i < HOT; i++) {
            sum += virtualObjects(i, false) + countUp(0, 3) + aliased(scratch, new int[1], box, new Box());
            caught(values, 0);
            fill(scratch, 0, 6, 1, 0);
        }
        print("sum", sum + virtualObjects(77, true));
        print("released", Thread.holdsLock(escaped));
        for (int at : new int[] {1, -1}) print("caught", caught(values, at));
        int[][] ranges = {{2, 9, 1, 0}, {0, 6, 1, -1}, {5, 6, -2, 0}, {1, 3, 1, Integer.MAX_VALUE}, {1, Integer.MAX_VALUE, Integer.MAX_VALUE, 0}};
        for (int[] range : ranges) {
            int[] filled = new int[6];
            run("fill", () -> fill(filled, range[0], range[1], range[2], range[3]));
            print("filled", filled);
        }
        run("no round, so no failure", () -> fill(null, 0, 0, 1, 0));
        print("a counter wraps", countUp(Integer.MAX_VALUE - 1, Integer.MAX_VALUE));
        print("aliases", aliased(scratch, scratch, box, box));
    }
}
