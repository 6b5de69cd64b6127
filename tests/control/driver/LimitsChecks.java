package driver;

import static driver.Main.check;
import static driver.Main.thrownBy;

import driver.Plugin.StopReason;

final class LimitsChecks {
    private static final long MIB = 1 << 20;

    public static void liveBytesAreAttributed() throws Exception {
        Plugin small = new Plugin();
        Plugin large = new Plugin();
        large.call("Limits$TwentyMegabytes");
        System.gc();
        check(large.account().liveBytes() / MIB == 20 && small.account().liveBytes() < MIB, "each is charged its own");
        large.unload();
        small.unload();
    }

    public static void aGrowingPluginIsStopped() throws Exception {
        Plugin neighbour = new Plugin();
        for (String name : new String[] {"Limits$Growth", "Limits$DirectGrowth"}) {
            Plugin plugin = new Plugin(16 * MIB, 0);
            thrownBy(IllegalStateException.class, plugin.make(name));
            check(plugin.stopReason() == StopReason.MEMORY_LIMIT, name + " is stopped for its limit");
            check(neighbour.stopReason() == StopReason.NONE, "its neighbour is not");
            plugin.unload();
        }
    }

    public static void aSoftCacheGivesWayFirst() throws Exception {
        Plugin plugin = new Plugin(16 * MIB, 0);
        plugin.call("Limits$SoftCache");
        check(plugin.stopReason() == StopReason.NONE, "it is not stopped");
        plugin.unload();
    }

    public static void oneArrayAboveTheLimitIsRefused() throws Exception {
        Plugin plugin = new Plugin(16 * MIB, 0);
        String message = thrownBy(OutOfMemoryError.class, plugin.make("Limits$TwentyMegabytes")).getMessage();
        check(message.contains("--plugin-memory"), "the error names the limit");
        plugin.unload();
    }

    public static void theLargestPluginPaysForAFullHeap() throws Exception {
        Plugin largest = new Plugin(1024 * MIB, 0);
        for (int i = 0; i < 5; i++) largest.call("Limits$TwentyMegabytes");
        Plugin neighbour = new Plugin(1024 * MIB, 0);
        for (int i = 0; i < 3; i++) neighbour.call("Limits$TwentyMegabytes");
        check(largest.stopReason() == StopReason.HEAP_FULL, "the largest is stopped");
        check(neighbour.stopReason() == StopReason.NONE, "its neighbour is not");
        largest.unload();
        neighbour.unload();
    }

    public static void threadsAreLimited() throws Exception {
        Plugin plugin = new Plugin(0, 20);
        String message = thrownBy(OutOfMemoryError.class, plugin.make("Limits$Flood")).getMessage();
        check(message.contains("--plugin-threads") && plugin.account().threads() == 20, "it has its 20 threads");
        check(plugin.unload().threadsStopped() == 20, "all are stopped");
    }
}
