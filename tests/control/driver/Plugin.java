package driver;

import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.util.concurrent.Callable;

/** One owner, with its own copy of every class in the package {@code plugins}. */
final class Plugin {
    record Account(long cpuNanos, long allocatedBytes, long liveBytes, long metadataBytes, long classes, long loaders,
            long threads) {}

    record Revocation(boolean complete, long threadsStopped, long resourcesClosed, long librariesUnloaded) {}

    enum StopReason { NONE, REQUESTED, MEMORY_LIMIT, HEAP_FULL }

    private static final class Loader extends ClassLoader {
        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("plugins.")) return super.loadClass(name, resolve);
            synchronized (this) {
                Class<?> loaded = findLoadedClass(name);
                if (loaded != null) return loaded;
                try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
                    byte[] bytes = in.readAllBytes();
                    return defineClass(name, bytes, 0, bytes.length);
                } catch (IOException e) {
                    throw new ClassNotFoundException(name, e);
                }
            }
        }
    }

    static {
        System.loadLibrary("control_bridge");
    }

    private ClassLoader loader = new Loader();
    private final long owner;
    private final WeakReference<Object> witness;

    Plugin() throws Exception {
        this(0, 0);
    }

    Plugin(long memoryLimit, int threadLimit) throws Exception {
        owner = own(loader, memoryLimit, threadLimit);
        witness = new WeakReference<>(loader.loadClass("plugins.Witness").getField("DATA").get(null));
    }

    /** {@code name} is that of a Callable, as in "Threads$Sleeper". */
    Callable<?> make(String name) throws Exception {
        return (Callable<?>) loader.loadClass("plugins." + name).getConstructor().newInstance();
    }

    Object call(String name) throws Exception {
        return make(name).call();
    }

    Account account() {
        long[] values = account(owner);
        return new Account(values[0], values[1], values[2], values[3], values[4], values[5], values[6]);
    }

    StopReason stopReason() {
        return StopReason.values()[stopReason(owner)];
    }

    Revocation revoke(int patienceMillis) {
        long[] values = revoke(owner, patienceMillis);
        return new Revocation(values[0] != 0, values[1], values[2], values[3]);
    }

    /** Revokes it, and checks that its threads and statics are gone. */
    Revocation unload() {
        Revocation revocation = revoke(120_000);
        Main.check(revocation.complete(), "the revocation is complete");
        Main.check(account().threads() == 0, "its threads are gone");
        loader = null;
        System.gc(); // A minor collection may take the statics, but only a full one cuts the husks' references.
        Main.eventually(() -> witness.refersTo(null), "its statics are collected");
        return revocation;
    }

    void release() {
        release(owner);
    }

    private static native long own(ClassLoader loader, long memoryLimit, int threadLimit);

    private static native void release(long owner);

    private static native int stopReason(long owner);

    private static native long[] account(long owner);

    private static native long[] revoke(long owner, int patienceMillis);
}
