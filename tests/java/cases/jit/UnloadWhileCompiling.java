// stress: no
package jit;

import static support.Show.*;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntUnaryOperator;
import support.Forge;

/** Short-lived classes are inlined into lasting code and collected, while other threads run and compile that code. */
public class UnloadWhileCompiling {
    public static class Guest implements IntUnaryOperator {
        static final int[] WEIGHTS = {3, 5, 7, 11};
        int key;

        @Override public int hashCode() { return key * 31; }
        @Override public boolean equals(Object other) { return other instanceof Guest guest && guest.key == key; }

        @Override
        public int applyAsInt(int value) {
            Map<Object, Integer> counts = new HashMap<>();
            for (int weight : WEIGHTS) {
                Guest guest = new Guest();
                guest.key = value * weight % 3;
                counts.merge(guest, weight, (a, b) -> a * b + value);
            }
            return counts.hashCode();
        }
    }

    static long drive(IntUnaryOperator operator, int calls) {
        long sum = 0;
        for (int i = 0; i < calls; i++) sum += operator.applyAsInt(i);
        return sum;
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = Forge.bytesOf(Guest.class);
        List<WeakReference<Object>> loaders = Collections.synchronizedList(new ArrayList<>());
        AtomicLong total = new AtomicLong();
        List<Thread> threads = new ArrayList<>();
        for (int t = 0; t < 3; t++) {
            threads.add(start(() -> {
                for (int round = 0; round < 40; round++) {
                    Forge forge = new Forge();
                    loaders.add(new WeakReference<>(forge));
                    Object guest = forge.define(Guest.class.getName(), bytes).getConstructor().newInstance();
                    total.addAndGet(drive((IntUnaryOperator) guest, 50 + round * round * 7));
                    if (round % 2 == 0) System.gc();
                }
            }));
        }
        for (Thread thread : threads) thread.join();
        print("total", total);
        print("all loaders are gone", collectUntil(() -> loaders.stream().allMatch(loader -> loader.get() == null)));
    }
}
