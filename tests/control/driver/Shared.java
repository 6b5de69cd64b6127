package driver;

import java.io.FileWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;

/** What plugins find on the host's class path. */
public final class Shared {
    public static final Semaphore STARTED = new Semaphore(0);
    public static final ReentrantLock LOCK = new ReentrantLock();
    public static final Object MONITOR = new Object();
    public static volatile InputStream input;
    public static volatile boolean handlerRan;

    private static Writer log;
    private static ExecutorService workers;

    public static synchronized Writer log() throws IOException {
        if (log == null) log = open();
        return log;
    }

    public static Writer open() throws IOException {
        return new FileWriter("/dev/null");
    }

    public static synchronized ExecutorService workers() {
        if (workers == null) workers = Executors.newSingleThreadExecutor();
        return workers;
    }

    public static final class LazyPool {
        public static final ExecutorService POOL = Executors.newSingleThreadExecutor(task -> {
            Thread thread = new Thread(task);
            thread.setDaemon(true);
            return thread;
        });
    }

    public abstract static class Base {
        public Object inherited = "inherited";

        public String greet() {
            return "base";
        }

        public abstract void act();

        public abstract int count();
    }
}
