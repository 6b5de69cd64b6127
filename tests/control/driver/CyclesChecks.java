package driver;

import static driver.Main.check;

import java.lang.management.ManagementFactory;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;

final class CyclesChecks {
    private static final int CYCLES = Integer.getInteger("cycles", 100);

    /** Other threads call each plugin, directly and through reflection, right through its revocation. */
    public static void revocationIsSafeUnderUse() throws Exception {
        Callable<?> neighbour = new Plugin().make("Cycles$Busy");
        Object expected = neighbour.call();
        AtomicReference<Callable<?>> current = new AtomicReference<>(neighbour);
        Runnable user = () -> {
            for (Callable<?> plugin; (plugin = current.get()) != null; ) {
                try {
                    plugin.getClass().getMethod("call").invoke(plugin);
                    plugin.call();
                } catch (Exception | LinkageError | InternalError stopped) {
                    stopped.getStackTrace();
                }
                try {
                    check(neighbour.call().equals(expected), "the neighbour works");
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
            }
        };
        CompletableFuture<?> users = CompletableFuture.allOf(
                CompletableFuture.runAsync(user, task -> new Thread(task).start()),
                CompletableFuture.runAsync(user, task -> new Thread(task).start()));
        long unloadedBefore = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
        for (int cycle = 0; cycle < CYCLES; cycle++) {
            Plugin plugin = new Plugin();
            current.set(plugin.make("Cycles$Busy"));
            plugin.call("Threads$Pools");
            check(plugin.revoke(120_000).complete(), "the revocation is complete");
            plugin.release();
        }
        current.set(null);
        users.get();
        long unloaded = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() - unloadedBefore;
        check(unloaded >= 3L * CYCLES, "the classes count as unloaded");
    }
}
