package plugins;

import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;

public final class Limits {
    static final List<Object> KEPT = new ArrayList<>();

    public static final class TwentyMegabytes implements Callable<Object> {
        public Object call() {
            return KEPT.add(new byte[20 << 20]);
        }
    }

    public static final class Growth implements Callable<Object> {
        public Object call() {
            while (true) {
                try {
                    KEPT.add(new byte[1024]);
                } catch (Throwable ignored) {
                    KEPT.add(ignored);
                }
            }
        }
    }

    public static final class DirectGrowth implements Callable<Object> {
        public Object call() {
            while (true) KEPT.add(ByteBuffer.allocateDirect(100_000));
        }
    }

    public static final class SoftCache implements Callable<Object> {
        public Object call() {
            for (int i = 0; i < 2000; i++) KEPT.add(new SoftReference<>(new byte[100_000]));
            return null;
        }
    }

    public static final class Flood implements Callable<Object> {
        public Object call() {
            while (true) {
                Threads.startStubborn(() -> {
                    new CountDownLatch(1).await();
                    return null;
                });
            }
        }
    }
}
