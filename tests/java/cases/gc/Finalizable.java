// stress: no
package gc;

import static support.Show.*;

import java.util.concurrent.atomic.AtomicIntegerArray;

/** An object is finalizable once Object's constructor has run on it, and not before (JLS §12.6.1). */
public class Finalizable {
    enum Made { WHOLE, CLONED, FAILED_LATE, REFUSED }

    static final int EACH = 3000;
    static final AtomicIntegerArray finalized = new AtomicIntegerArray(Made.values().length);

    static class Base {
        Base(Made made) { this(made, permit(made)); }

        private Base(Made made, Void permitted) {
            if (made == Made.FAILED_LATE) throw new IllegalStateException();
        }

        static Void permit(Made made) {
            if (made == Made.REFUSED) throw new SecurityException();
            return null;
        }
    }

    static class Counted extends Base implements Cloneable {
        Made made;

        Counted(Made made) {
            super(made);
            this.made = made;
        }

        void copy() throws CloneNotSupportedException { ((Counted) clone()).made = Made.CLONED; }

        @Override @SuppressWarnings("deprecation")
        protected void finalize() { finalized.incrementAndGet((made == null ? Made.FAILED_LATE : made).ordinal()); }
    }

    static void fail(Made made) {
        try {
            new Counted(made);
        } catch (RuntimeException expected) {
            // It is garbage now.
        }
    }

    static void make() throws CloneNotSupportedException {
        for (int i = 0; i < EACH; i++) new Base(Made.WHOLE);
        for (int i = 0; i < EACH; i++) {
            fail(Made.REFUSED);
            fail(Made.FAILED_LATE);
            new Counted(Made.WHOLE).copy();
        }
    }

    public static void main(String[] args) throws Exception {
        make();
        collectUntil(() -> finalized.get(0) + finalized.get(1) + finalized.get(2) >= 3 * EACH);
        System.gc();
        System.runFinalization();
        print("whole, cloned, failed late or refused", finalized);
    }
}
