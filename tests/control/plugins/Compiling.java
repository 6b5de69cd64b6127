package plugins;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.function.IntUnaryOperator;

public final class Compiling {
    static final class Key {
        final int number;

        Key(int number) {
            this.number = number;
        }

        @Override
        public int hashCode() {
            return number * 31;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Key key && key.number == number;
        }
    }

    /** Small methods, which the JIT inlines into the JDK's collections and into the driver, with and without a lock. */
    public static final class Hot implements Callable<Object>, IntUnaryOperator {
        private static final int[] WEIGHTS = {3, 5, 7, 11};
        private static final Comparator<Key> ORDER = (a, b) -> b.number - a.number;

        public Object call() {
            return this;
        }

        public int applyAsInt(int value) {
            Map<Key, Integer> sums = new HashMap<>();
            for (int weight : WEIGHTS) sums.merge(new Key(value * weight % 3), weight, (a, b) -> a * b + value);
            TreeSet<Key> sorted = new TreeSet<>(ORDER);
            sorted.addAll(sums.keySet());
            synchronized (this) {
                return sums.hashCode() + sorted.first().number;
            }
        }
    }
}
