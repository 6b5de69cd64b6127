package loading;

import static support.Show.*;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.internal.org.objectweb.asm.Opcodes;
import support.Forge;

/** Two threads meet in one loader, in ways that hang unless the JVM steps in. */
public class ContendedLoads implements Opcodes {
    /** Not parallel capable, and gives up its lock until the JVM wakes it. */
    static class Waiting extends ClassLoader {
        final CountDownLatch entered = new CountDownLatch(1);
        final AtomicInteger definitions = new AtomicInteger();

        @Override protected Class<?> findClass(String name) {
            definitions.incrementAndGet();
            entered.countDown();
            try {
                wait();
            } catch (InterruptedException failure) {
                throw new AssertionError(failure);
            }
            byte[] bytes = Forge.assemble(V17, ACC_PUBLIC, name, Forge.OBJECT, type -> {});
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    /** A extends B extends A. Each thread holds the lock on one name before it needs the other. */
    static class Circular extends ClassLoader {
        static { registerAsParallelCapable(); }
        final CountDownLatch both = new CountDownLatch(2);

        @Override protected Class<?> findClass(String name) {
            both.countDown();
            try {
                both.await();
            } catch (InterruptedException failure) {
                throw new AssertionError(failure);
            }
            byte[] bytes = Forge.assemble(V17, ACC_PUBLIC, name, name.equals("A") ? "B" : "A", type -> {});
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    public static void main(String[] args) throws Exception {
        Waiting waiting = new Waiting();
        Thread first = start(() -> Class.forName("Wanted", false, waiting));
        waiting.entered.await();
        Thread.currentThread().interrupt();
        print("loaded", Class.forName("Wanted", false, waiting));
        print("still interrupted", Thread.interrupted());
        first.join();
        print("definitions", waiting.definitions);

        Circular circular = new Circular();
        Throwable[] failure = new Throwable[1];
        Thread other = start(() -> {
            try {
                Class.forName("A", false, circular);
            } catch (LinkageError error) {
                failure[0] = error;
            }
        });
        kind("from B", () -> Class.forName("B", false, circular));
        other.join();
        print("from A", failure[0].getClass());
    }
}
