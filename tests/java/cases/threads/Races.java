package threads;

import static support.Show.*;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import support.Forge;

/** Several threads meet at the VM's own state: linking, initialising, call sites, mark words and interning. */
public class Races {
    static final int THREADS = 4;
    static final int ROUNDS = Integer.getInteger("rounds", 40);
    public static final AtomicInteger initialisations = new AtomicInteger();

    public static class Guest implements Supplier<Object> {
        static final Object TOKEN = new int[initialisations.incrementAndGet()];

        @Override public Object get() {
            Supplier<Object> lambda = () -> TOKEN;
            return List.of(lambda.get(), lambda.getClass(), Guest[][].class, ("round " + ((int[]) TOKEN).length).intern());
        }
    }

    static class Counter { int count; }

    interface Round { void run(int round) throws Throwable; }

    static void together(Round body) throws InterruptedException {
        CyclicBarrier barrier = new CyclicBarrier(THREADS);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            threads.add(start(() -> {
                for (int round = 0; round < ROUNDS; round++) {
                    if (barrier.await() == 0 && round % 8 == 0) System.gc();
                    body.run(round);
                }
            }));
        }
        for (Thread thread : threads) thread.join();
    }

    public static void main(String[] args) throws Exception {
        List<Forge> loaders = new ArrayList<>();
        List<Counter> counters = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            loaders.add(new Forge().add(Guest.class.getName(), Forge.bytesOf(Guest.class)));
            counters.add(new Counter());
        }
        Set<Object> seen = ConcurrentHashMap.newKeySet();
        together(round -> seen.add(((Supplier<?>) Class.forName(Guest.class.getName(), true, loaders.get(round)).getConstructor().newInstance()).get()));
        print("one outcome for each loader", seen.size() + " " + initialisations);

        Set<Long> hashes = ConcurrentHashMap.newKeySet();
        together(round -> {
            Counter counter = counters.get(round);
            for (int i = 0; i < 200; i++) {
                synchronized (counter) {
                    counter.count++;
                    if (i == 150) counter.notifyAll();
                }
                if (i % 50 == 49) hashes.add((long) round << 32 | counter.hashCode());
            }
        });
        print("one hash for each object", hashes.size() + " " + counters.stream().mapToInt(counter -> counter.count).sum());

        AtomicInteger ended = new AtomicInteger();
        together(round -> {
            Thread brief = start(ended::incrementAndGet);
            brief.interrupt();
            brief.getStackTrace();
            brief.join();
        });
        print("threads poked as they end", ended);
    }
}
