package probes;

import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import support.Forge;
import support.Show;

/** Gives the VM's logs, dumps and reports something to tell; see runner/diagnostics_test.cpp. */
public class Probe {
    static class Unused {}

    public static class Guest implements Supplier<String> {
        @Override public String get() { return ((Supplier<String>) () -> "guest " + hashCode()).get(); }
    }

    static void loadAndDrop(int times) throws Exception {
        byte[] bytes = Forge.bytesOf(Guest.class);
        for (int i = 0; i < times; i++) ((Supplier<?>) new Forge().define(null, bytes).getConstructor().newInstance()).get();
        System.gc();
    }

    static long used(String name) {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getName().equals(name)).findFirst().orElseThrow().getUsage().getUsed();
    }

    static long codeAfterCollection() {
        used("CodeCache");
        System.gc();
        return used("CodeCache");
    }

    /** Prints the size of the code cache before some guests are loaded, while they live, and after they have gone. */
    static void compileAndDrop() throws Exception {
        byte[] bytes = Forge.bytesOf(Guest.class);
        Object[] guests = new Object[500];
        long before = codeAfterCollection();
        for (int i = 0; i < guests.length; i++) {
            guests[i] = new Forge().define(null, bytes).getConstructor().newInstance();
            for (int call = 0; call < 5; call++) ((Supplier<?>) guests[i]).get();
        }
        long alive = codeAfterCollection();
        java.util.Arrays.fill(guests, null);
        long after = codeAfterCollection();
        System.out.println(before + " " + alive + " " + after);
    }

    static void printFootprint() throws Exception {
        long methodArea = used("Metaspace");
        String residentPages = Files.readString(Path.of("/proc/self/statm")).split(" ")[1];
        System.out.println(methodArea + " " + Long.parseLong(residentPages) * 4096);
    }

    static int overflowsInLock;

    /** Takes the lock in each of the last frames that fit the stack. Returns how far it is from the end. */
    static int lockAtEveryDepth(ReentrantLock lock) {
        int height = 0;
        try {
            height = lockAtEveryDepth(lock) + 1;
        } catch (StackOverflowError expected) {
            // This is the last frame.
        }
        if (height > 50) return height;
        try {
            lock.lock();
            lock.unlock();
        } catch (StackOverflowError overflow) {
            overflowsInLock++;
        }
        return height;
    }

    static void lockNearOverflow() {
        ReentrantLock lock = new ReentrantLock();
        for (int round = 0; round < 5; round++) {
            lock.lock();
            lock.unlock();
            lockAtEveryDepth(lock);
        }
        System.out.println(overflowsInLock + " " + lock.isLocked());
    }

    static void sleepForEver() throws InterruptedException {
        System.out.println("ready");
        Thread.sleep(Long.MAX_VALUE);
    }

    static void crash() throws ReflectiveOperationException {
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        ((sun.misc.Unsafe) field.get(null)).putLong(8, 0);
    }

    /** Sets signals[0], keeps the array's address until signals[1] is set, and then stores 7 through it. */
    static native void holdArray(byte[] array, ByteBuffer signals);

    static Object garbage;

    static void allocate(int megabytes) {
        for (int i = 0; i < megabytes * 64; i++) garbage = new byte[16 << 10];
    }

    static void workBesideCriticalRegion() throws Exception {
        System.loadLibrary("native_cases");
        byte[] array = new byte[1];
        ByteBuffer signals = ByteBuffer.allocateDirect(2);
        Thread holder = Show.start(() -> holdArray(array, signals));
        while (signals.get(0) == 0) Thread.sleep(1);
        System.out.println(holder.getStackTrace()[0].getMethodName());
        allocate(20);
        System.out.println("allocated");
        Show.start(() -> {
            Thread.sleep(300);
            signals.put(1, (byte) 1);
        });
        allocate(200);
        holder.join();
        System.out.println(array[0]);
    }

    static int traced(int a, int b) { return a * b; }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "unload" -> loadAndDrop(1);
            case "sleep" -> sleepForEver();
            case "critical" -> workBesideCriticalRegion();
            case "heap" -> System.out.print(Runtime.getRuntime().maxMemory() >> 20);
            case "fill" -> garbage = new long[1 << 27];
            case "overflow" -> lockNearOverflow();
            case "crash" -> crash();
            case "trace" -> traced(6, 7);
            case "compile" -> compileAndDrop();
            case "maps" -> System.out.print(Files.readString(Path.of("/proc/self/maps")));
            case "cycles" -> {
                for (int round = 0; round < 12; round++) {
                    loadAndDrop(1000);
                    printFootprint();
                }
            }
            default -> new Unused();
        }
    }
}
