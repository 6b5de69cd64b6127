package jni;

import static support.Show.*;

import java.util.concurrent.CountDownLatch;

/** The JVMTI functions that the host uses; the C side is tool_cases.cpp. */
public class ToolInterface {
    static class Watched {
        private static final String NAME = "watched";
        protected volatile java.util.List<String> names;
    }

    static native String describe(Class<?> type);
    static native String stack(Thread thread);
    static native String preparedDuring(Runnable action);
    static native boolean isListed(Class<?> type, Thread thread);

    static void rest(CountDownLatch latch) throws InterruptedException { latch.await(); }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("native_cases");
        print("before linking", describe(Watched.class));
        print("prepared", preparedDuring(() -> new Watched()));
        for (Class<?> type : new Class<?>[] {Watched.class, Watched[].class, int.class}) print("class", describe(type));
        CountDownLatch latch = new CountDownLatch(1);
        Thread resting = start(() -> rest(latch));
        awaitState(resting, Thread.State.WAITING);
        print("own stack", stack(null));
        print("another's stack", stack(resting));
        print("listed", isListed(Watched.class, resting));
        latch.countDown();
        resting.join();
        print("ended", stack(resting) + " " + isListed(Watched.class, resting));
    }
}
