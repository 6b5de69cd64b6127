package gc;

import static support.Show.*;

import java.lang.ref.WeakReference;

/** In a method that runs once, a variable keeps its object until it is overwritten, even if it is not read again. */
public class UnreadLocals {
    static boolean survives(WeakReference<?> reference) {
        System.gc();
        return reference.get() != null;
    }

    public static void main(String[] args) {
        Object held = new Object();
        var reference = new WeakReference<>(held);
        print("not read again", survives(reference));
        try {
            throw new IllegalStateException();
        } catch (IllegalStateException expected) {
            print("in a handler", survives(reference));
        }
        // One slot holds a reference on one path, and a number that is no address on the other.
        for (int i = 0; i < 4; i++) {
            if (i % 2 == 0) {
                Object other = new Object();
                other.hashCode();
            } else {
                int number = 0x7654_3210 + i;
                Integer.bitCount(number);
            }
            print("round " + i, survives(reference));
        }
        held = null;
        print("overwritten", survives(reference));
    }
}
