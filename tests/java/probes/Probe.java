package probes;

import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import support.Forge;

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

    static void printFootprint() throws Exception {
        long methodArea = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getName().equals("Metaspace")).findFirst().orElseThrow().getUsage().getUsed();
        String residentPages = Files.readString(Path.of("/proc/self/statm")).split(" ")[1];
        System.out.println(methodArea + " " + Long.parseLong(residentPages) * 4096);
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

    static int traced(int a, int b) { return a * b; }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "unload" -> loadAndDrop(1);
            case "sleep" -> sleepForEver();
            case "crash" -> crash();
            case "trace" -> traced(6, 7);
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
