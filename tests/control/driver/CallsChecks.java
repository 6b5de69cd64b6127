package driver;

import static driver.Main.check;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

final class CallsChecks {
    public static void aBorrowedThreadUnwindsAndLivesOn() throws Exception {
        ExecutorService borrowed = Executors.newSingleThreadExecutor();
        Thread thread = borrowed.submit(Thread::currentThread).get();
        String names = "CatchAll Regex EndlessStream Swallowed Queue Join HeldMonitor MonitorDeadlock LockDeadlock"
                + " InitializerDeadlock Inlined";
        for (String name : names.split(" ")) {
            System.out.println("  " + name);
            Plugin plugin = new Plugin();
            Future<?> call = borrowed.submit(plugin.make("Calls$" + name));
            Shared.STARTED.acquire();
            Thread.sleep(50);
            plugin.unload();
            Throwable cause = Main.thrownBy(ExecutionException.class, call::get).getCause();
            // The others may be stopped while they link or initialise a class, which wraps the exception.
            if (name.equals("CatchAll")) check(cause instanceof IllegalStateException, "it is stopped, not " + cause);
            Callable<Boolean> isUnharmed = () -> Thread.currentThread() == thread && !Thread.holdsLock(Shared.MONITOR);
            check(borrowed.submit(isUnharmed).get(), "the thread is unharmed by " + name);
            plugin.release();
        }
        borrowed.shutdown();
        check(!Shared.handlerRan, "no handler of a stopped plugin runs");
    }

    public static void aSharedLockThatItWaitedForStaysSound() throws Exception {
        Plugin plugin = new Plugin();
        Shared.LOCK.lock();
        plugin.call("Calls$LockWaiter");
        Main.eventually(Shared.LOCK::hasQueuedThreads, "the plugin waits for the lock");
        plugin.unload();
        Thread next = new Thread(Shared.LOCK::lock);
        next.start();
        Main.eventually(() -> Shared.LOCK.hasQueuedThread(next), "the next thread waits for the lock");
        Shared.LOCK.unlock();
        next.join();
    }
}
