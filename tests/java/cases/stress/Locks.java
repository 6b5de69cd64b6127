// options: -Xmn1m
package stress;

import static support.Crowd.*;
import static support.Show.print;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** Locks inflate, take hashes, are waited on and deflate, while collections move them. */
public class Locks {
    static final int THREADS = 5;

    static final class Cell {
        final AtomicInteger hash = new AtomicInteger();
        Thread holder;
        int tokens;

        void checkHash() {
            int now = System.identityHashCode(this);
            check(hash.compareAndSet(0, now) || hash.get() == now, "an identity hash never changes");
        }

        /** Deeper than a thin lock can count, at times. */
        synchronized void hold(int depth, int action) throws InterruptedException {
            if (depth > 0) {
                hold(depth - 1, action);
                check(Thread.holdsLock(this), "leaving an inner block keeps the lock");
                return;
            }
            check(holder == null, "a lock has one holder");
            if (action == 0) wait(1);
            holder = Thread.currentThread();
            switch (action) {
                case 1 -> checkHash();
                case 2 -> Thread.yield();
                case 3 -> notifyAll();
                case 4 -> garbage = new long[2000];
                default -> {}
            }
            check(holder == Thread.currentThread(), "nobody else came in");
            holder = null;
            if (action == 5) throw new InterruptedException("unwinds through the locks");
        }
    }

    /** Cells are replaced all the time, so that each state of the mark word is met afresh. */
    static void markWords() throws InterruptedException {
        AtomicReferenceArray<Cell> cells = new AtomicReferenceArray<>(new Cell[] {new Cell(), new Cell(), new Cell()});
        AtomicInteger unwound = new AtomicInteger();
        freely(THREADS, rounds(3000), (thread, round) -> {
            int dice = (round * THREADS + thread) * 0x9e3779b9 >>> 8;
            if (dice % 7 == 0) cells.set(round % 3, new Cell());
            Cell cell = cells.get(dice % 3);
            if (dice % 11 == 0) cell.checkHash();
            try {
                cell.hold(dice % 97 == 0 ? 300 : dice % 4, dice % 101 == 0 ? 0 : 1 + dice % 13);
            } catch (InterruptedException thrown) {
                unwound.incrementAndGet();
            }
            check(!Thread.holdsLock(cell), "the lock is free again");
        });
        print("unwound", unwound);
    }

    /** Each token gets one notify. If that were spent on a waiter that leaves by interrupt, this would hang (JLS §17.2.4). */
    static void notifyAgainstInterrupt() throws InterruptedException {
        int rounds = rounds(150);
        int taken = 0;
        for (int round = 0; round < rounds; round++) {
            Cell cell = new Cell();
            Semaphore waiting = new Semaphore(0);
            Semaphore took = new Semaphore(0);
            long timeout = round % 2 == 0 ? 0 : Integer.MAX_VALUE;
            Thread[] waiters = new Thread[2];
            for (int i = 0; i < waiters.length; i++) {
                waiters[i] = spawn(() -> {
                    synchronized (cell) {
                        waiting.release();
                        try {
                            while (cell.tokens == 0) cell.wait(timeout);
                            cell.tokens--;
                            took.release();
                        } catch (InterruptedException interrupt) {
                            check(Thread.holdsLock(cell) && !Thread.interrupted(), "it has the lock and no flag");
                        }
                    }
                });
            }
            waiting.acquire(2);
            if (round % 3 == 0) waiters[0].interrupt();
            synchronized (cell) {
                if (round % 3 == 1) waiters[0].interrupt();
                cell.tokens++;
                cell.notify();
            }
            if (round % 3 == 2) waiters[0].interrupt();
            took.acquire();
            waiters[1].interrupt();
            for (Thread waiter : waiters) waiter.join();
            taken += 1 + took.availablePermits();
        }
        print("tokens taken", taken);
    }

    /** A turn goes round by notifyAll, among waiters of whom some time out. Each interrupt is seen exactly once. */
    static void ring() throws InterruptedException {
        Cell turn = new Cell();
        Thread[] members = new Thread[THREADS];
        AtomicIntegerArray unanswered = new AtomicIntegerArray(THREADS);
        freely(THREADS, rounds(200), (thread, round) -> {
            synchronized (turn) {
                members[thread] = Thread.currentThread();
                synchronized (turn) {
                    while (turn.tokens % THREADS != thread) {
                        try {
                            turn.wait(thread % 2, thread % 2 * round % 1000);
                        } catch (InterruptedException interrupt) {
                            check(unanswered.getAndSet(thread, 0) == 1, "an interrupt was sent");
                        }
                    }
                }
                check(Thread.interrupted() == (unanswered.getAndSet(thread, 0) == 1), "no interrupt is lost or made up");
                int victim = (thread + 1 + round % (THREADS - 1)) % THREADS;
                if (round > 0 && unanswered.compareAndSet(victim, 0, 1)) members[victim].interrupt();
                turn.checkHash();
                turn.tokens++;
                turn.notifyAll();
            }
        });
        print("turns", turn.tokens);
    }

    public static void main(String[] args) throws Exception {
        try (Running collections = collections()) {
            markWords();
            notifyAgainstInterrupt();
            ring();
        }
    }
}
