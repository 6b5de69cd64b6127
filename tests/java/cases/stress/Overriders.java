// options: -Xmn1m
package stress;

import static support.Crowd.*;
import static support.Show.collectUntil;
import static support.Show.print;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntFunction;
import support.Forge;

/**
 * Compiled code bets that a method has no overrider and that a call site keeps its target. One thread keeps breaking
 * both bets with classes that are soon unloaded, while others run that code and the JIT compiles it.
 */
public class Overriders {
    public static class Shape {
        public final int expected;

        public Shape(int expected) { this.expected = expected; }

        public int value() { return 0; }
    }

    public static class Overrider extends Shape {
        final int[] box;

        public Overrider(int value) {
            super(value);
            box = new int[] {value};
        }

        @Override public int value() { return box[0]; }
    }

    /** Copied for each round with its own Shape, so that the bet is made afresh. */
    public static class Scene implements IntFunction<Object> {
        static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
        static final MethodHandle TARGET = SITE.dynamicInvoker();
        static volatile Shape shape = new Shape(0);
        static volatile int floor;

        static void look() throws Throwable {
            Shape seen = shape;
            int least = floor;
            check(seen.value() == seen.expected, "a call reaches the overrider");
            check((int) TARGET.invokeExact() >= least, "a call reaches the site's new target");
        }

        /** Gives the loader of the overrider, if it made one. */
        @Override public Object apply(int value) {
            try {
                for (int i = 0; i < 400; i++) look();
                if (value == 0) return null;
                Forge guest = new Forge(getClass().getClassLoader());
                shape = (Shape) guest.define("stress.Overriders$Overrider", OVERRIDER).getConstructor(int.class).newInstance(value);
                SITE.setTarget(MethodHandles.constant(int.class, value));
                MutableCallSite.syncAll(new MutableCallSite[] {SITE});
                floor = value;
                for (int i = 0; i < 400; i++) look();
                shape = new Shape(0);
                return guest;
            } catch (Throwable failure) {
                throw new AssertionError(failure);
            }
        }
    }

    public static final byte[] OVERRIDER = bytesOf(Overrider.class);

    static byte[] bytesOf(Class<?> type) {
        try {
            return Forge.bytesOf(type);
        } catch (java.io.IOException failure) {
            throw new AssertionError(failure);
        }
    }

    @SuppressWarnings("unchecked")
    static IntFunction<Object> newScene() throws Exception {
        Forge stage = new Forge().add(Shape.class.getName(), bytesOf(Shape.class));
        return (IntFunction<Object>) stage.define(Scene.class.getName(), bytesOf(Scene.class)).getConstructor().newInstance();
    }

    public static void main(String[] args) throws Exception {
        List<WeakReference<Object>> loaders = new CopyOnWriteArrayList<>();
        AtomicReferenceArray<IntFunction<Object>> scenes = new AtomicReferenceArray<>(2);
        for (int i = 0; i < scenes.length(); i++) scenes.set(i, newScene());
        try (Running collections = collections();
             Running first = meanwhile(() -> scenes.get(0).apply(0));
             Running second = meanwhile(() -> scenes.get(1).apply(0))) {
            freely(scenes.length(), rounds(12), (thread, round) -> {
                IntFunction<Object> scene = newScene();
                scenes.set(thread, scene);
                loaders.add(new WeakReference<>(scene.getClass().getClassLoader()));
                for (int value = 1; value <= 3; value++) loaders.add(new WeakReference<>(scene.apply(value)));
                if (round % 3 == 0) System.gc();
            });
        }
        for (int i = 0; i < scenes.length(); i++) scenes.set(i, null);
        print("loaders", loaders.size());
        print("all are gone", collectUntil(() -> loaders.stream().allMatch(loader -> loader.refersTo(null))));
    }
}
