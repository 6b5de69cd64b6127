// options: -Xmx64m
package runtime;

import static support.Show.*;

import java.lang.management.*;
import java.util.Arrays;
import java.util.concurrent.CyclicBarrier;
import javax.management.ObjectName;

public class Beans {
    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    static Thread lockBoth(String name, Object first, Object second, CyclicBarrier both) {
        Thread thread = new Thread(() -> {
            synchronized (first) {
                try {
                    both.await();
                } catch (Exception failure) {
                    throw new AssertionError(failure);
                }
                synchronized (second) { print("unreachable", name); }
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws Exception {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        print("runtime", runtime.getInputArguments().contains("-Xmx64m") + " " + (runtime.getPid() == ProcessHandle.current().pid())
            + " " + (runtime.getUptime() > 0) + " " + (runtime.getStartTime() <= System.currentTimeMillis()) + " " + runtime.getSpecVersion());
        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        print("heap", heap.getUsed() <= heap.getCommitted() && heap.getMax() > 48 << 20 && heap.getMax() <= 64 << 20);
        print("metaspace", ManagementFactory.getMemoryPoolMXBeans().stream()
            .anyMatch(pool -> pool.getName().equals("Metaspace") && pool.getType() == MemoryType.NON_HEAP && pool.getUsage().getUsed() > 0));
        long before = collections();
        System.gc();
        print("collections counted", collections() > before);
        ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
        long loaded = classes.getTotalLoadedClassCount();
        new Object() {};
        print("classes counted", classes.getTotalLoadedClassCount() > loaded);

        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        print("threads", (threads.getCurrentThreadCpuTime() > 0) + " " + (threads.getThreadCount() - threads.getDaemonThreadCount())
            + " " + threads.findDeadlockedThreads() + " " + threads.getThreadInfo(Long.MAX_VALUE));
        var counting = (com.sun.management.ThreadMXBean) threads;
        long allocated = counting.getCurrentThreadAllocatedBytes();
        print("allocation counted", new byte[1 << 20].length <= counting.getCurrentThreadAllocatedBytes() - allocated);
        CyclicBarrier both = new CyclicBarrier(2);
        Thread left = lockBoth("left", "a", "b", both);
        Thread right = lockBoth("right", "b", "a", both);
        while (threads.findMonitorDeadlockedThreads() == null) Thread.sleep(1);
        long[] stuck = threads.findDeadlockedThreads();
        Arrays.sort(stuck);
        print("deadlock", Arrays.equals(stuck, new long[] {left.getId(), right.getId()}));
        ThreadInfo info = threads.getThreadInfo(left.getId(), 1);
        print("info", info.getThreadState() + " " + info.getLockOwnerName() + " " + info.getLockInfo().getClassName() + " " + info.getStackTrace()[0].getMethodName());
        print("dump", Arrays.stream(threads.dumpAllThreads(false, false)).anyMatch(thread -> thread.getThreadName().equals("main")));

        var server = ManagementFactory.getPlatformMBeanServer();
        print("server", (Integer) server.getAttribute(new ObjectName("java.lang:type=Threading"), "ThreadCount") >= 3);
        print("system", ManagementFactory.getOperatingSystemMXBean().getAvailableProcessors() == Runtime.getRuntime().availableProcessors());
    }
}
