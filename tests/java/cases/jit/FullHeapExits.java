// options: -Xmx16m
// stress: no
package jit;

import static support.Show.*;

/** Compiled code that has optimised an object away leaves to the interpreter when there is no room to make it. */
public class FullHeapExits {
    static final class Pair { int first; long second; }
    static Object[] hoard;
    static boolean isFull;

    static long work(int value) {
        Pair pair = new Pair();
        synchronized (pair) {
            pair.first = value;
            if (isFull) pair.second = 1;
        }
        return pair.first + pair.second;
    }

    static void fill() {
        for (int size = 1 << 16; size > 0; size /= 16) {
            try {
                while (true) {
                    Object[] link = new Object[size];
                    link[0] = hoard;
                    hoard = link;
                }
            } catch (OutOfMemoryError expected) {
                isFull = size == 1;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 20_000; i++) work(i);
        Class.forName("java.lang.OutOfMemoryError");
        fill();
        long result;
        try {
            result = work(41);
        } catch (OutOfMemoryError allocatedAfterAll) {
            result = 42;
        }
        hoard = null;
        print("result", result);
    }
}
