package support;

import java.util.Arrays;
import java.util.function.BooleanSupplier;

/** Prints what an action gave or threw, one line each, for comparison between two JVMs. */
public final class Show {
    public interface Value { Object get() throws Throwable; }
    public interface Action { void run() throws Throwable; }

    private Show() {}

    public static void print(String label, Object value) {
        String text = Arrays.deepToString(new Object[] {value});
        System.out.println(label + ": " + text.substring(1, text.length() - 1));
    }

    /** A failure shows with its message. */
    public static void show(String label, Value value) { print(label, outcome(value, true)); }

    public static void run(String label, Action action) { show(label, () -> { action.run(); return "done"; }); }

    /** A failure shows by its class alone, for messages that hold addresses or are a JVM's own. */
    public static void kind(String label, Action action) {
        print(label, outcome(() -> { action.run(); return "done"; }, false));
    }

    /** Collects until the condition holds, and says whether it came to. */
    public static boolean collectUntil(BooleanSupplier condition) throws InterruptedException {
        for (int round = 0; round < 300 && !condition.getAsBoolean(); round++) {
            System.gc();
            Thread.sleep(round);
        }
        return condition.getAsBoolean();
    }

    public static void awaitState(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    public static Thread start(Action action) {
        Thread thread = new Thread(() -> {
            try {
                action.run();
            } catch (Throwable failure) {
                print("thread failed", failure);
            }
        });
        thread.start();
        return thread;
    }

    private static Object outcome(Value value, boolean withMessage) {
        try {
            return value.get();
        } catch (Throwable failure) {
            String text = "threw " + (withMessage ? failure.toString() : failure.getClass().getName());
            boolean wraps = failure.getCause() != null && !(failure instanceof NoClassDefFoundError);
            return wraps ? text + " from " + failure.getCause().getClass().getName() : text;
        }
    }
}
