// stress: no
// options: -Xss256k
package jit;

import static support.Show.*;

/** A loop that leaves its compiled code and enters it again, time after time, must not use up the stack. */
public class EndlessExits {
    static int inlined(int[] numbers, int index) { return numbers[index]; }

    public static void main(String[] arguments) {
        int[] numbers = new int[199];
        long caught = 0;
        for (int i = 0; i < 6_000_000; i++) {
            try {
                caught += inlined(numbers, i % 200);
            } catch (ArrayIndexOutOfBoundsException e) {
                caught++;
            }
        }
        print("caught", caught);
    }
}
