package threads;

import static support.Show.*;

import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.concurrent.locks.LockSupport;

public class Lifecycle {
    static volatile boolean released;

    static void interruptIn(String label, Thread.State state, Action blocking) throws InterruptedException {
        Thread thread = start(() -> {
            kind(label, blocking);
            print("still interrupted", Thread.interrupted());
        });
        awaitState(thread, state);
        thread.interrupt();
        thread.join();
    }

    @SuppressWarnings("deprecation")
    static void stopIn(String label, Thread.State state, Action blocking) throws InterruptedException {
        Thread thread = start(() -> {
            kind("stopped in " + label, blocking);
            print("interrupted by the stop", Thread.interrupted());
        });
        awaitState(thread, state);
        thread.stop();
        thread.join();
    }

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        print("main", main + " " + main.isDaemon() + " " + main.getState() + " " + main.getThreadGroup().getParent().getName());
        Thread failing = new Thread(() -> { throw new IllegalStateException("uncaught"); }, "failing");
        failing.setUncaughtExceptionHandler((thread, failure) -> print(thread.getName(), failure));
        print("new", failing.getState() + " " + failing.isAlive());
        failing.start();
        failing.join();
        print("ended", failing.getState() + " " + failing.isAlive() + " " + failing.getThreadGroup() + " " + failing.getStackTrace().length);
        kind("restart", failing::start);

        Object lock = new Object();
        interruptIn("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        interruptIn("wait", Thread.State.WAITING, () -> { synchronized (lock) { lock.wait(); } });
        interruptIn("join", Thread.State.WAITING, main::join);
        interruptIn("park", Thread.State.TIMED_WAITING, () -> { while (!Thread.currentThread().isInterrupted()) LockSupport.parkNanos(Long.MAX_VALUE); });
        interruptIn("channel", Thread.State.RUNNABLE, () -> Pipe.open().source().read(ByteBuffer.allocate(1)));
        stopIn("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        stopIn("wait", Thread.State.WAITING, () -> { synchronized (lock) { lock.wait(); } });
        stopIn("park", Thread.State.WAITING, () -> { while (true) LockSupport.park(); });
        main.interrupt();
        run("interrupted beforehand", () -> Thread.sleep(0));
        LockSupport.unpark(main);
        run("permit", LockSupport::park);
        run("deadline passed", () -> LockSupport.parkUntil(1));

        Thread spinner = start(() -> { while (!released) { } });
        while (spinner.getStackTrace().length < 3) Thread.yield();
        System.gc();
        print("a spinning thread is seen", Thread.getAllStackTraces().containsKey(spinner));
        released = true;
        spinner.join();

        Thread daemon = new Thread(() -> { while (true) LockSupport.park(); });
        daemon.setDaemon(true);
        daemon.start();
        start(() -> { main.join(); print("outlived main", true); });
    }
}
