package gc;

import static support.Show.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.function.Supplier;
import support.Forge;

/** A loader stays while anything of it is held, and goes once nothing is. */
public class ClassUnloading {
    public static class Guest implements Supplier<Object> {
        static final int[] STATE = {7};

        @Override public Object get() { return (Supplier<String>) () -> "state " + STATE[0]; }
        public static Throwable trace() { return new Throwable(); }
    }

    interface Hold { Object on(Class<?> guest) throws Throwable; }

    static Object held;

    static WeakReference<ClassLoader> load(Hold hold) throws Throwable {
        Forge forge = new Forge();
        held = hold.on(forge.define(Guest.class.getName(), Forge.bytesOf(Guest.class)));
        return new WeakReference<>(forge);
    }

    static void check(String label, Hold hold) throws Throwable {
        WeakReference<ClassLoader> loader = load(hold);
        System.gc();
        boolean stayed = !loader.refersTo(null);
        Reference.reachabilityFence(held);
        held = null;
        print(label, stayed + " " + collectUntil(() -> loader.refersTo(null)));
    }

    static Supplier<?> instance(Class<?> guest) throws Exception { return (Supplier<?>) guest.getConstructor().newInstance(); }

    public static void main(String[] args) throws Throwable {
        check("class", guest -> guest);
        check("instance", ClassUnloading::instance);
        check("lambda", guest -> instance(guest).get());
        check("empty array", guest -> Array.newInstance(guest, 0, 0));
        check("method handle", guest -> MethodHandles.publicLookup().findStatic(guest, "trace", MethodType.methodType(Throwable.class)));
        check("stack trace", guest -> guest.getMethod("trace").invoke(null));
        // One call site meets many classes that die, and must not confuse a new class with a dead one.
        int length = 0;
        for (int i = 0; i < 60; i++) {
            load(ClassUnloading::instance);
            length += ((Supplier<?>) ((Supplier<?>) held).get()).get().toString().length();
            if (i % 10 == 0) System.gc();
        }
        print("cycles", length);
    }
}
