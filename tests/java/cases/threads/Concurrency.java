package threads;

import static support.Show.*;

import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;

public class Concurrency {
    static final int ROUNDS = 20_000;
    static long guarded;
    static volatile int left;
    static volatile int right;

    /** Each side writes its own volatile, then reads the other's: in no round may both miss the other's write. */
    static int reorderings() throws InterruptedException {
        int[] sawRight = new int[ROUNDS + 1];
        int[] sawLeft = new int[ROUNDS + 1];
        Thread other = start(() -> { for (int i = 1; i <= ROUNDS; i++) { right = i; sawLeft[i] = left; } });
        while (right == 0) Thread.yield();
        for (int i = 1; i <= ROUNDS; i++) { left = i; sawRight[i] = right; }
        other.join();
        return (int) IntStream.rangeClosed(1, ROUNDS).filter(i -> sawRight[i] < ROUNDS && sawLeft[sawRight[i] + 1] < i).count();
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        ReentrantLock lock = new ReentrantLock();
        AtomicLong atomic = new AtomicLong();
        ConcurrentHashMap<Integer, Integer> counts = new ConcurrentHashMap<>();
        Queue<int[]> queue = new ConcurrentLinkedQueue<>();
        Callable<Void> work = () -> {
            for (int i = 0; i < 3000; i++) {
                lock.lock();
                guarded++;
                lock.unlock();
                atomic.addAndGet(i);
                counts.merge(i % 500, 1, Integer::sum);
                queue.add(new int[] {i});
            }
            return null;
        };
        for (Future<Void> result : pool.invokeAll(Collections.nCopies(4, work))) result.get();
        print("totals", guarded + " " + atomic + " " + new TreeSet<>(counts.values()) + " " + queue.stream().mapToInt(box -> box[0]).sum());
        print("futures", CompletableFuture.supplyAsync(() -> 6, pool).thenCombineAsync(CompletableFuture.supplyAsync(() -> 7), (a, b) -> a * b).get());
        pool.shutdown();
        print("parallel stream", IntStream.range(0, 5000).parallel().mapToObj(Integer::toString).mapToLong(String::length).sum());
        print("volatile reorderings", reorderings());
    }
}
