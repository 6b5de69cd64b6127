// options: -Xss256k
// stress: no
package jit;

import static support.Show.*;

/** One activation leaves its compiled loop and enters it again, far more often than its stack has room for. */
public class LongLoops {
    static synchronized long survive(int failures, int[] values) {
        long sum = 0;
        String state = "";
        for (int i = 0; failures > 0; i++) {
            try {
                sum += values[i % 3000 == 0 ? -1 : i & 3];
            } catch (ArrayIndexOutOfBoundsException expected) {
                state = Integer.toString(--failures);
            }
        }
        return sum + state.length();
    }

    public static void main(String[] args) {
        show("survived", () -> survive(3000, new int[] {1, 2, 3, 4}));
        print("released", Thread.holdsLock(LongLoops.class));
    }
}
