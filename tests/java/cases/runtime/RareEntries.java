// options: --add-modules=jdk.incubator.vector -XX:ActiveProcessorCount=5 -XX:+DisableExplicitGC
package runtime;

import static support.Show.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.concurrent.locks.ReentrantLock;
import jdk.internal.org.objectweb.asm.Opcodes;
import support.Forge;

/** Corners of the VM's entry points that few programs reach, where a wrong answer would go unnoticed. */
@SuppressWarnings({"deprecation", "removal"})
public class RareEntries {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static final ReentrantLock UNCONTENDED = new ReentrantLock();

    static ThreadInfo info(Thread thread) { return THREADS.getThreadInfo(new long[] {thread.getId()}, true, true)[0]; }

    static void threads() throws Exception {
        Thread stillborn = new Thread(() -> print("stopped before its start", "ran"));
        stillborn.stop();
        stillborn.start();
        stillborn.join();

        Pipe pipe = Pipe.open();
        Thread reader = start(() -> {
            UNCONTENDED.lock();
            pipe.source().read(ByteBuffer.allocate(1));
        });
        for (ThreadInfo now = info(reader); !now.isInNative() || !now.getStackTrace()[0].getMethodName().equals("read0"); now = info(reader)) {
            Thread.sleep(5);
        }
        print("locks that nobody waits for", info(reader).getLockedSynchronizers().length + " " + info(Thread.currentThread()).getLockedSynchronizers().length);
        print("suspended", info(reader).isSuspended());
        reader.suspend();
        print("suspended", info(reader).isSuspended());
        reader.resume();
        pipe.sink().close();
    }

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
            .filter(bean -> bean.getName().equals("MarkSweepCompact")).findFirst().orElseThrow().getCollectionCount();
    }

    public static void main(String[] args) throws Exception {
        print("processors", Runtime.getRuntime().availableProcessors());
        long before = collections();
        for (int i = 0; i < 50; i++) System.gc();
        print("System.gc is off", collections() - before < 50);
        threads();

        kind("reflective invokeExact", () -> MethodHandle.class.getMethod("invokeExact", Object[].class)
            .invoke(MethodHandles.zero(int.class), (Object) new Object[0]));

        Class<?> vectors = Class.forName("jdk.incubator.vector.IntVector");
        Object species = vectors.getField("SPECIES_64").get(null);
        show("vector", () -> vectors.getMethod("broadcast", Class.forName("jdk.incubator.vector.VectorSpecies"), int.class).invoke(null, species, 7));

        Forge failing = new Forge(new ClassLoader(null) {
            @Override protected Class<?> findClass(String name) { throw new IllegalStateException(name); }
        }).add(Opcodes.ACC_PUBLIC, "Member", Forge.OBJECT, type -> type.visitNestHost("Host"));
        show("nest host whose loader throws", () -> failing.loadClass("Member").getNestHost());
    }
}
