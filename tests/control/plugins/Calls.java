package plugins;

import driver.Shared;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.LongStream;

/** Calls that never return. */
public final class Calls {
    abstract static class Endless implements Callable<Object> {
        abstract Object run() throws Exception;

        public Object call() {
            Shared.STARTED.release();
            while (true) {
                try {
                    run();
                } catch (Throwable ignored) {
                    Shared.handlerRan = true;
                }
            }
        }
    }

    public static final class CatchAll extends Endless {
        Object run() {
            for (int i = 0; i != 101; i += 2) Thread.onSpinWait();
            return null;
        }
    }

    public static final class Regex extends Endless {
        Object run() {
            return ("a".repeat(60) + "!").matches("((a+)+)+\\1b");
        }
    }

    public static final class EndlessStream extends Endless {
        Object run() {
            return LongStream.iterate(1, Math::abs).sum();
        }
    }

    public static final class Swallowed extends Endless {
        Object run() {
            new FutureTask<>(new CatchAll()::run).run();
            return null;
        }
    }

    public static final class Queue extends Endless {
        Object run() throws Exception {
            return new LinkedBlockingQueue<>().take();
        }
    }

    public static final class Join extends Endless {
        Object run() {
            return new CompletableFuture<>().join();
        }
    }

    public static final class HeldMonitor extends Endless {
        Object run() {
            synchronized (Shared.MONITOR) {
                return new CatchAll().run();
            }
        }
    }

    public static final class MonitorDeadlock extends Endless {
        private final CountDownLatch bothHoldOne = new CountDownLatch(2);

        private Object take(Object first, Object second) throws Exception {
            synchronized (first) {
                bothHoldOne.countDown();
                bothHoldOne.await();
                synchronized (second) {
                    return null;
                }
            }
        }

        Object run() throws Exception {
            Threads.startStubborn(() -> take(this, Shared.MONITOR));
            return take(Shared.MONITOR, this);
        }
    }

    public static final class LockDeadlock extends Endless {
        Object run() throws Exception {
            ReentrantLock lock = new ReentrantLock();
            Thread holder = new Thread(lock::lock);
            holder.start();
            holder.join();
            lock.lock();
            return null;
        }
    }

    public static final class InitializerDeadlock extends Endless {
        static final CountDownLatch BOTH_BEGAN = new CountDownLatch(2);

        static final class Left {
            static final Object VALUE = meet() ? Right.VALUE : null;
        }

        static final class Right {
            static final Object VALUE = meet() ? Left.VALUE : null;
        }

        static boolean meet() {
            BOTH_BEGAN.countDown();
            while (BOTH_BEGAN.getCount() != 0) Thread.yield();
            return true;
        }

        Object run() {
            Threads.startStubborn(() -> Left.VALUE);
            return Right.VALUE;
        }
    }

    /** Hot enough for its lambda to be compiled into the JDK's loop. */
    public static final class Inlined implements Callable<Object> {
        public Object call() {
            int[] values = new int[100_000];
            for (int round = 0; ; round++) {
                Arrays.setAll(values, i -> i * 31);
                if (round == 30) Shared.STARTED.release();
            }
        }
    }

    public static final class LockWaiter implements Callable<Object> {
        public Object call() {
            new Thread(Shared.LOCK::lock).start();
            return null;
        }
    }
}
