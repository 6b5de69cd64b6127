package gc;

import static support.Show.*;

import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.atomic.AtomicInteger;

public class References {
    static volatile Phoenix risen;
    static final AtomicInteger finalised = new AtomicInteger();

    static class Phoenix {
        final int[] payload = {42};

        @Override @SuppressWarnings("deprecation")
        protected void finalize() {
            finalised.incrementAndGet();
            risen = this;
        }
    }

    public static void main(String[] args) throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object held = new Object();
        WeakReference<Object> toHeld = new WeakReference<>(held, queue);
        WeakReference<Object> toGarbage = new WeakReference<>(new Object(), queue);
        SoftReference<Object> soft = new SoftReference<>(new Object());
        WeakReference<Object> toSoft = new WeakReference<>(soft.get());
        System.gc();
        print("weak", (queue.remove() == toGarbage) + " " + toGarbage.get() + " " + (toHeld.get() == held));
        print("softly reachable stays", soft.get() != null && toSoft.get() == soft.get());

        Phoenix phoenix = new Phoenix();
        WeakReference<Object> weak = new WeakReference<>(phoenix);
        PhantomReference<Object> phantom = new PhantomReference<>(phoenix, queue);
        phoenix = null;
        print("finalised", collectUntil(() -> risen != null) + " " + risen.payload[0]);
        print("weak cleared, phantom not", weak.refersTo(null) + " " + phantom.refersTo(risen));
        risen = null;
        print("phantom", collectUntil(() -> phantom.refersTo(null)) + " " + (queue.remove() == phantom) + " " + finalised);

        AtomicInteger cleaned = new AtomicInteger();
        Cleaner.create().register(new Object(), cleaned::incrementAndGet);
        print("cleaner", collectUntil(() -> cleaned.get() == 1));
        Map<Object, String> map = new WeakHashMap<>(Map.of(held, "held", new Object(), "lost"));
        print("weak map", collectUntil(() -> map.size() == 1) + " " + map.get(held));
        WeakReference<String> interned = new WeakReference<>(("made at run time " + args.length).intern());
        print("interned strings go", collectUntil(() -> interned.refersTo(null)));
    }
}
