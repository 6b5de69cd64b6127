// options: -Xmn1m
package stress;

import static support.Crowd.*;
import static support.Show.print;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import support.Forge;

/** In each round, threads race to load and initialise the classes of two fresh loaders, by every kind of trigger. */
public class Initialisers {
    static final int THREADS = 6;

    /** Parallel capable. Careless ones take no lock, so that definitions of one name collide in the JVM. */
    public static final class Loader extends ClassLoader {
        static { registerAsParallelCapable(); }

        public final Set<String> initialised = ConcurrentHashMap.newKeySet();
        public final AtomicInteger firstFailures = new AtomicInteger();
        final Map<String, byte[]> files;
        final boolean careless;

        Loader(ClassLoader parent, Map<String, byte[]> files, boolean careless) {
            super(parent);
            this.files = files;
            this.careless = careless;
        }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            byte[] bytes = files.get(name);
            if (bytes == null) return getParent().loadClass(name);
            synchronized (careless ? new Object() : getClassLoadingLock(name)) {
                Class<?> known = findLoadedClass(name);
                if (known != null) return known;
                Thread.yield();
                try {
                    return defineClass(name, bytes, 0, bytes.length);
                } catch (LinkageError duplicate) {
                    check(careless && findLoadedClass(name) != null, "only a second definition fails: " + duplicate);
                    return findLoadedClass(name);
                }
            }
        }
    }

    /** Gives way in the middle of an initialiser, which must run only once. */
    public static int slowly(Class<?> type, int value) {
        check(((Loader) type.getClassLoader()).initialised.add(type.getName()), type + " is initialised once");
        for (int i = 0; i < 3; i++) {
            garbage = new int[500];
            Thread.yield();
        }
        return value;
    }

    public interface Face {
        int FACE = slowly(Face.class, 1);

        default int face() { return FACE; }
    }

    public static class Base {
        public static int base = slowly(Base.class, 10);
    }

    /** Its initialiser makes its own code hot, and that code must still hold other threads back. */
    public static class Derived extends Base implements Face {
        public static int derived;

        static {
            for (int i = 0; i < 300; i++) check(Reader.read() + read() + new Derived().own() == 0, "it sees itself unset");
            derived = slowly(Derived.class, 100) + base + FACE;
        }

        public static int read() { return derived; }

        public int own() { return derived; }
    }

    public static class Reader {
        public static int read() { return Derived.derived; }
    }

    /** A cycle. All enter it at Ping, since entering at both ends may deadlock, as JLS §12.4.2 has it. */
    public static class Ping {
        public static int value = slowly(Ping.class, 1) + Pong.value;
    }

    public static class Pong {
        public static int value = slowly(Pong.class, 20) + Ping.value;
    }

    public static class Broken {
        static int value = 1 / slowly(Broken.class, 0);
    }

    public static class BrokenChild extends Broken {
        static int never = slowly(BrokenChild.class, 0);
    }

    public static class Triggers implements IntConsumer {
        static int derivedBy(int way) throws Throwable {
            return switch (way % 8) {
                case 0 -> Derived.derived;
                case 1 -> Derived.read();
                case 2 -> new Derived().own();
                case 3 -> Reader.read();
                case 4 -> Derived.class.getField("derived").getInt(null);
                case 5 -> (int) MethodHandles.lookup().findStatic(Derived.class, "read", MethodType.methodType(int.class)).invokeExact();
                case 6 -> Base.base + Face.FACE - 11 + Derived.read();
                default -> ((Derived) Class.forName("stress.Initialisers$Derived").getConstructor().newInstance()).own();
            };
        }

        @Override public void accept(int way) {
            try {
                check(derivedBy(way) == 111, "no thread gets past an unfinished initialiser");
            } catch (Throwable failure) {
                throw new AssertionError("way " + way % 8, failure);
            }
            check(Ping.value == 21 && Pong.value == 20, "a cycle ends as it does on one thread");
            try {
                throw new AssertionError("a broken class gave " + (way % 2 == 0 ? Broken.value : BrokenChild.never));
            } catch (ExceptionInInitializerError first) {
                ((Loader) getClass().getClassLoader()).firstFailures.incrementAndGet();
            } catch (NoClassDefFoundError later) {
                check(later.getMessage().contains("Broken"), "the error names the class");
            }
        }
    }

    static Map<String, byte[]> files(Class<?>... types) throws Exception {
        Map<String, byte[]> files = new HashMap<>();
        for (Class<?> type : types) files.put(type.getName(), Forge.bytesOf(type));
        return files;
    }

    static volatile Loader loader;
    static int roundsChecked;

    static void checkRound() {
        if (loader == null) return;
        Loader parent = (Loader) loader.getParent();
        check(parent.initialised.size() == 4 && loader.initialised.size() == 2, "six initialisers ran");
        check(loader.firstFailures.get() == 1, "one thread sees the first failure");
        roundsChecked++;
    }

    public static void main(String[] args) throws Exception {
        Map<String, byte[]> above = files(Face.class, Base.class, Ping.class, Pong.class);
        Map<String, byte[]> below = files(Derived.class, Reader.class, Broken.class, BrokenChild.class, Triggers.class);
        Runnable nextRound = () -> {
            checkRound();
            boolean careless = roundsChecked % 2 == 0;
            loader = new Loader(new Loader(Initialisers.class.getClassLoader(), above, careless), below, careless);
        };
        try (Running collections = collections()) {
            inStep(THREADS, rounds(20), nextRound, (thread, round) -> {
                Object triggers = Class.forName(Triggers.class.getName(), true, loader).getConstructor().newInstance();
                ((IntConsumer) triggers).accept(thread + round);
            });
        }
        checkRound();
        print("rounds", roundsChecked);
    }
}
