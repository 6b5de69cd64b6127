package runtime;

import static support.Show.*;

import java.lang.StackWalker.Option;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

public class Stacks {
    static int depth;
    static int unwound;

    static long recurse(long a, double b) { depth++; return recurse(a + 1, b) + 1; }

    static synchronized void recurseLocked() {
        depth++;
        try {
            recurseLocked();
        } finally {
            unwound++;
        }
    }

    /** Through the VM's own C++ at each level. */
    static class Recursive extends ClassLoader {
        @Override public Class<?> loadClass(String name) throws ClassNotFoundException { return Class.forName(name + "x", false, this); }
    }

    static class Failure extends RuntimeException { Failure() { super("made"); } }
    static class Callee { static Class<?> caller() { return StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE).getCallerClass(); } }

    public static List<String> walk(int more, Set<Option> options) {
        if (more > 0) return walk(more - 1, options);
        return StackWalker.getInstance(options).walk(frames -> frames.map(frame -> frame.getMethodName() + ":" + frame.getLineNumber()).toList());
    }

    static Object traceOf(Action action) {
        try {
            action.run();
            return "no failure";
        } catch (Throwable failure) {
            return Arrays.asList(failure.getStackTrace());
        }
    }

    public static void main(String[] args) throws Exception {
        print("constructors are left out", traceOf(() -> { throw new Failure(); }));
        print("through the JDK", traceOf(() -> List.of("x").forEach(Integer::parseInt)));
        print("through a native", traceOf(() -> Thread.sleep(-1)));
        print("raised by the VM", traceOf(() -> args[0].length()));
        print("own thread", Thread.currentThread().getStackTrace());
        print("in several batches", walk(70, Set.of()));
        var walk = Stacks.class.getMethod("walk", int.class, Set.class);
        print("reflection hidden", walk.invoke(null, 0, Set.of()));
        print("reflection shown", walk.invoke(null, 0, Set.of(Option.SHOW_REFLECT_FRAMES)));
        print("caller", Callee.caller());

        for (int i = 0; i < 3; i++) run("overflow", () -> recurse(0, 0));
        print("deep enough", depth > 3 * 5000);
        print("no deeper than -Xss allows", depth < 3 * 150_000);
        print("trace is bounded", ((List<?>) traceOf(() -> recurse(0, 0))).size());
        depth = 0;
        run("overflow with monitors", Stacks::recurseLocked);
        print("finally blocks skipped", (depth - unwound) + " " + Thread.holdsLock(Stacks.class));
        kind("overflow through the VM", () -> new Recursive().loadClass("x"));
        Thread small = new Thread(null, () -> run("small stack", () -> recurse(0, 0)), "small", 200_000);
        small.start();
        small.join();
    }
}
