// stress: no
package linking;

import static support.Show.*;

import java.util.Random;
import support.Forge;

/** Changes one byte of a real class at a time: both JVMs must accept the same mutants, and neither may crash. */
public class MutatedClasses {
    static class Victim extends java.util.ArrayList<String> implements Comparable<Victim> {
        static final long LIMIT = 1L << 40;
        private final double[] weights;

        Victim(int size) {
            super(size > 0 ? size : 1);
            weights = new double[size];
        }

        @Override public int compareTo(Victim other) {
            long total = modCount;
            for (int i = 0; i < weights.length; i++) {
                try {
                    total += (long) (weights[i] *= other.weights[i]);
                } catch (RuntimeException failure) {
                    synchronized (this) { total -= failure.hashCode(); }
                }
            }
            Object pick = switch ((int) total) { case 1 -> new int[2][3]; case 2 -> "two" + total; case 90 -> this; default -> null; };
            Runnable task = () -> add(String.valueOf(pick));
            return pick instanceof String text ? text.length() : Long.compare(total, LIMIT + task.hashCode());
        }
    }

    static boolean links(byte[] bytes) {
        try {
            new Forge().define(null, bytes).getDeclaredConstructors();
            return true;
        } catch (LinkageError | SecurityException refused) {
            return false;
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] original = Forge.bytesOf(Victim.class);
        print("original", links(original));
        Random random = new Random(17);
        for (int round = 0, rounds = Integer.getInteger("rounds", 1500); round < rounds; round++) {
            byte[] mutant = original.clone();
            int at = random.nextInt(mutant.length);
            mutant[at] += random.nextBoolean() ? random.nextInt(5) - 2 : random.nextInt(256);
            print(at + "=" + mutant[at], links(mutant));
        }
    }
}
