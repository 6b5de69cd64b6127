// options: -Xmn1m
package stress;

import static support.Crowd.*;
import static support.Show.print;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** Several threads stop the world at once, to collect or to read stacks, while others start, end, spin and run native code. */
public class Safepoints {
    record Link(long value, Link next) {}

    static volatile Thread latest = Thread.currentThread();

    /** The list is held by this stack alone, in locals and registers, across whatever happens at the bottom. */
    static long descend(int depth, Link list, int errand) throws Exception {
        if (depth == 0) return runErrand(errand);
        Link own = new Link(depth * 31L + errand, list);
        long below = descend(depth - 1, own, errand);
        check(own.next() == list && own.value() == depth * 31L + errand, "a frame's references follow their objects");
        return below + own.value();
    }

    static long runErrand(int errand) throws Exception {
        switch (errand % 5) {
            case 0 -> LockSupport.parkNanos(50_000);
            case 1 -> throughZlib(errand);
            case 2 -> {
                synchronized (Safepoints.class) { Thread.yield(); }
            }
            case 3 -> checkStack(new Throwable().getStackTrace());
            default -> {
                long value = errand;
                for (int i = 0; i < 20_000; i++) value = value * 6364136223846793005L + i;
                return value;
            }
        }
        return 0;
    }

    /** Native code that holds arrays of the heap. */
    static void throughZlib(int seed) throws Exception {
        byte[] plain = new byte[2000];
        for (int i = 0; i < plain.length; i++) plain[i] = (byte) (i * i / (seed + 1));
        byte[] packed = new byte[3000];
        byte[] again = new byte[plain.length];
        Deflater deflater = new Deflater(1);
        deflater.setInput(plain);
        deflater.finish();
        Inflater inflater = new Inflater();
        inflater.setInput(packed, 0, deflater.deflate(packed));
        inflater.inflate(again);
        deflater.end();
        inflater.end();
        check(Arrays.equals(plain, again), "native code reads and writes the arrays where they are");
    }

    /** Wherever a thread was caught, each frame was called by one that does call it. */
    static void checkStack(StackTraceElement[] stack) {
        for (int i = 0; i < stack.length; i++) {
            String caller = i + 1 < stack.length ? stack[i + 1].getMethodName() : "nobody";
            boolean fits = switch (stack[i].getMethodName()) {
                case "throughZlib" -> caller.equals("runErrand");
                case "runErrand" -> caller.equals("descend");
                case "descend" -> caller.equals("descend") || caller.startsWith("lambda$main");
                default -> true;
            };
            if (!fits) throw new AssertionError(Arrays.toString(stack));
        }
    }

    public static void main(String[] args) throws Exception {
        ThreadMXBean bean = ManagementFactory.getThreadMXBean();
        AtomicLong total = new AtomicLong();
        try (Running collections = collections();
             Running one = meanwhile(() -> {
                 Thread thread = latest;
                 checkStack(thread.getStackTrace());
                 bean.getThreadCpuTime(thread.getId());
                 LockSupport.unpark(thread);
             });
             Running all = meanwhile(() -> {
                 Map<Thread, StackTraceElement[]> stacks = Thread.getAllStackTraces();
                 check(stacks.containsKey(Thread.currentThread()), "a running thread is listed");
                 stacks.values().forEach(Safepoints::checkStack);
             });
             Running dumps = meanwhile(() -> {
                 for (ThreadInfo info : bean.dumpAllThreads(true, false)) {
                     if (info != null) checkStack(info.getStackTrace());
                 }
                 check(bean.findDeadlockedThreads() == null, "no deadlock is made up");
             })) {
            freely(4, rounds(60), (thread, round) -> {
                Thread brief = spawn(() -> {
                    for (int errand = round; errand < round + 5; errand++) total.addAndGet(descend(errand % 40, null, errand));
                });
                latest = brief;
                total.addAndGet(descend(thread * 10, null, round + thread));
                brief.join();
                check(brief.getState() == Thread.State.TERMINATED && brief.getStackTrace().length == 0, "it has ended");
            });
        }
        print("total", total);
    }
}
