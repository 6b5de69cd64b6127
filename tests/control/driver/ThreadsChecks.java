package driver;

import static driver.Main.check;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

final class ThreadsChecks {
    public static void ownThreadsEndWhateverTheyDo() throws Exception {
        for (String name : "Spinner Sleeper Pools ForkJoin Ticker Respawner Server Client Services".split(" ")) {
            System.out.println("  " + name);
            Plugin plugin = new Plugin();
            plugin.call("Threads$" + name);
            check(plugin.account().threads() > 0, name + " has threads");
            plugin.unload();
            Main.eventually(() -> plugin.account().loaders() == 0, name + " leaves nothing");
            plugin.release();
        }
        check(!Shared.handlerRan, "no handler of a stopped plugin runs");
    }

    public static void sharedThreadsThatItCausedFirstStay() throws Exception {
        Plugin plugin = new Plugin();
        plugin.call("Threads$FirstUser");
        check(plugin.account().threads() == 0, "the shared threads are not the plugin's");
        plugin.unload();
        check(new CompletableFuture<>().completeOnTimeout(1, 1, TimeUnit.MILLISECONDS).get().equals(1), "delays work");
        check(Shared.LazyPool.POOL.submit(() -> 2).get() == 2, "the shared pool works");
        check(IntStream.range(0, 1000).parallel().sum() == 499500, "the common pool works");
    }

    public static void threadsAreAccounted() throws Exception {
        Plugin plugin = new Plugin();
        plugin.call("Threads$Allocator");
        check(plugin.account().allocatedBytes() >= 10_000_000, "allocation is counted");
        check(plugin.account().cpuNanos() > 0, "processor time is counted");
        plugin.unload();
    }
}
