package jni;

import static support.Show.*;

import java.lang.reflect.Member;
import java.nio.ByteBuffer;

/** Both directions of JNI; the C side is native_cases.cpp. */
public class NativeCalls {
    static class Base { String who() { return "base"; } }
    static class Sample extends Base {
        static long shared = 1L << 40;
        boolean flag;
        byte small = -2;
        double real = 0.25;
        Object reference;

        Sample(byte b, char c, float f, long l, String s) { reference = b + " " + c + " " + f + " " + l + " " + s; }
        @Override String who() { return "sample"; }
        static float half(int n) { return n / 2f; }
        static void collect() { System.gc(); }
        @Override public String toString() { return flag + " " + small + " " + real + " " + reference + " " + shared; }
    }

    static native double spill(int a, double b, long c, float d, byte e, double f, short g, float h, char i, double j, boolean k,
                               float l, int[] m, double n, long o, float p, Object q, double r, int s, float t);
    static native byte narrow(int value);
    static native float narrow(double value);
    static native boolean truth(int value);
    static native int registered(int value);
    static native void absent();
    synchronized native boolean holds_own_lock$();
    static native Sample build();
    static native String dispatch(Sample sample);
    static native String text(String text);
    static native void arrays(int[] numbers, long[] critical);
    static native void fail(int how);
    static native int manyReferences(Object survivor);
    static native boolean weakClears();
    static native ByteBuffer buffer(ByteBuffer direct);
    static native Member reflect(Member member);
    static native int referenceKinds(Object argument);
    static native int attachTo(ThreadGroup group);
    static native void attach(Runnable task, Object lock);

    @SuppressWarnings("removal")
    static ThreadGroup destroyedGroup() {
        ThreadGroup group = new ThreadGroup("gone");
        group.destroy();
        return group;
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("native_cases");
        print("spilled arguments", spill(1, 2, 3, 4, (byte) -5, 6, (short) -7, 8, '\uffff', 10, true, 12, new int[] {13}, 14, 1L << 33, 16, null, 18, -19, 20));
        print("narrow results", narrow(0x1ff) + " " + narrow(0.1) + " " + truth(2) + " " + truth(0x100));
        print("registered", registered(20));
        run("absent", NativeCalls::absent);
        print("synchronized", new NativeCalls().holds_own_lock$());
        print("built", build());
        print("dispatch", dispatch(build()));
        print("text", text("a\0\u00e9\u4e16\ud83d\ude00z").chars().boxed().toList());
        int[] numbers = {1, 2, 3, 4};
        long[] critical = {5, 6};
        arrays(numbers, critical);
        print("arrays", new Object[] {numbers, critical});
        for (int how = 0; how < 9; how++) {
            int chosen = how;
            kind("failure " + how, () -> fail(chosen));
        }
        print("many references", manyReferences(new int[3]));
        print("weak", weakClears());
        print("buffer", buffer(ByteBuffer.allocateDirect(8).put(4, (byte) 9)).get(0));
        print("reflected", new Object[] {reflect(Sample.class.getDeclaredField("real")), reflect(Base.class.getDeclaredMethod("who"))});
        Object lock = new Object();
        attach(() -> print("attached", Thread.currentThread().getName() + " " + Thread.holdsLock(lock)), lock);
        synchronized (lock) { print("detaching released the monitor", true); }
        print("reference kinds", referenceKinds(lock));
        print("attached to a destroyed group", attachTo(destroyedGroup()));
        kind("no such library", () -> System.loadLibrary("absent"));
    }
}
