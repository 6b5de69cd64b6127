package jit;

import static support.Show.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.function.IntUnaryOperator;

/** Makes code hot under one state of the world, then changes that state while the code is running. */
public class Assumptions {
    static final int HOT = 60_000;

    static class Base { int value() { return 1; } }
    static class Late extends Base { @Override int value() { return 1000; } }
    interface Single { int value(); }
    static class Only implements Single { @Override public int value() { return 2; } }
    static class Second implements Single { @Override public int value() { return 2000; } }
    static class Spun { volatile Spun next; int value() { return 0; } }
    static class Stopper extends Spun { @Override int value() { return 1; } }
    static class Lazy { static int value = Integer.parseInt("5"); static { print("Lazy", "initialised"); } }

    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();
    static Base base = new Base();
    static Single single = new Only();
    static volatile long spins;

    static Object make(String name) throws Exception {
        return Class.forName(Assumptions.class.getName() + "$" + name).getDeclaredConstructor().newInstance();
    }

    static long subclassArrives() throws Exception {
        long sum = 0;
        for (int i = 0; i < HOT; i++) {
            if (i == HOT - 10) base = (Base) make("Late");
            if (i == HOT - 5) single = (Single) make("Second");
            sum += base.value() + single.value();
        }
        return sum;
    }

    static long targetChanges() throws Throwable {
        long sum = 0;
        for (int i = 0; i < HOT; i++) {
            if (i == HOT - 3) SITE.setTarget(MethodHandles.constant(int.class, 1_000_000));
            sum += (int) INVOKER.invokeExact();
        }
        return sum;
    }

    static int rarely(int i) { return i == HOT - 1 ? Lazy.value : 0; }
    static int length(Object value) { return value instanceof String text ? text.length() : ((int[]) value).length; }
    static int apply(IntUnaryOperator operator, int value) { return operator.applyAsInt(value); }

    public static void main(String[] args) throws Throwable {
        print("a subclass arrives", subclassArrives());
        print("a target changes", targetChanges());
        int sum = 0;
        for (int i = 0; i < HOT; i++) sum += rarely(i) + length("ab") + apply(Math::abs, -1);
        print("unseen types", sum + length(new int[7]) + apply(x -> x * 100, 3));
        kind("unseen null", () -> length(null));
        kind("unseen failure", () -> length(1));

        Spun head = new Spun();
        head.next = head;
        Thread spinner = start(() -> { while (head.next.value() == 0) spins++; });
        while (spins < 2 * HOT) Thread.sleep(1);
        head.next = (Spun) make("Stopper");
        spinner.join();
        print("a subclass arrives under another thread", true);
    }
}
