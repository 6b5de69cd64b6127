package threads;

import static support.Show.*;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

public class Monitors {
    static int counter;

    static synchronized void count() { counter++; }
    static synchronized void fail() { throw new IllegalStateException(); }

    static int reenter(Object lock, int depth) throws InterruptedException {
        synchronized (lock) {
            if (depth > 0) return reenter(lock, depth - 1) + 1;
            lock.wait(1);
            return 0;
        }
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 4; i++) threads.add(start(() -> { for (int n = 0; n < 50_000; n++) count(); }));
        for (Thread thread : threads) thread.join();
        print("exclusion", counter);

        Object lock = new Object();
        int hash = lock.hashCode();
        print("reentry", reenter(lock, 600) + " " + Thread.holdsLock(lock));
        kind("throwing", Monitors::fail);
        print("released by the throw", !Thread.holdsLock(Monitors.class));
        run("wait without it", lock::wait);
        run("notify without it", lock::notify);
        run("negative timeout", () -> lock.wait(-1));

        Thread contender;
        synchronized (lock) {
            contender = start(() -> { synchronized (lock) { lock.wait(); } });
            awaitState(contender, Thread.State.BLOCKED);
            System.gc();
            print("hash survives contention and a move", hash == lock.hashCode());
        }
        awaitState(contender, Thread.State.WAITING);
        synchronized (lock) { lock.notify(); }
        contender.join();

        ArrayDeque<Integer> slot = new ArrayDeque<>();
        Thread producer = start(() -> {
            for (int i = 1; i <= 500; i++) {
                synchronized (slot) {
                    while (!slot.isEmpty()) slot.wait();
                    slot.add(i);
                    slot.notifyAll();
                }
            }
        });
        int sum = 0;
        for (int i = 0; i < 500; i++) {
            synchronized (slot) {
                while (slot.isEmpty()) slot.wait();
                sum += slot.remove();
                slot.notifyAll();
            }
        }
        producer.join();
        print("handed over", sum);
    }
}
