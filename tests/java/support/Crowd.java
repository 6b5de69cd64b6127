package support;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** Threads for the stress cases. A failure on any of them ends the program. {@code -Dstress=N} makes N times the rounds. */
public final class Crowd {
    public interface Part { void run(int thread, int round) throws Throwable; }

    public interface Running extends AutoCloseable { @Override void close() throws InterruptedException; }

    public static volatile Object garbage;

    private Crowd() {}

    public static int rounds(int usual) { return usual * Integer.getInteger("stress", 1); }

    public static void check(boolean condition, String expectation) {
        if (!condition) throw new AssertionError("expected that " + expectation);
    }

    public static Thread spawn(Show.Action action) {
        Thread thread = new Thread(() -> {
            try {
                action.run();
            } catch (Throwable failure) {
                failure.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        });
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** The threads begin each round at the same moment, after {@code before} has run. */
    public static void inStep(int threads, int rounds, Runnable before, Part part) throws InterruptedException {
        CyclicBarrier barrier = new CyclicBarrier(threads, before);
        freely(threads, rounds, (thread, round) -> {
            barrier.await();
            part.run(thread, round);
        });
    }

    public static void freely(int threads, int rounds, Part part) throws InterruptedException {
        List<Thread> all = new ArrayList<>();
        for (int i = 0; i < threads; i++) {
            int thread = i;
            all.add(spawn(() -> { for (int round = 0; round < rounds; round++) part.run(thread, round); }));
        }
        for (Thread thread : all) thread.join();
    }

    /** Repeats the action until it is closed, resting longer than the action took so that the others get on. */
    public static Running meanwhile(Show.Action action) {
        AtomicBoolean closed = new AtomicBoolean();
        Thread thread = spawn(() -> {
            do {
                long start = System.nanoTime();
                action.run();
                LockSupport.parkNanos(2 * (System.nanoTime() - start));
            } while (!closed.get());
        });
        return () -> {
            closed.set(true);
            thread.join();
        };
    }

    /** Minor collections, and now and then a full one. */
    public static Running collections() {
        int[] turns = {0};
        return meanwhile(() -> {
            for (int i = 0; i < 64; i++) garbage = new byte[16 << 10];
            if (++turns[0] % 16 == 0) System.gc();
        });
    }
}
