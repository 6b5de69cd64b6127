package gc;

import static support.Show.*;

import java.lang.ref.WeakReference;

public class PassedArguments {
    public static void main(String[] args) {
        print("dropped by the callee", isCollected(new Object()));
        Object usedLater = new StringBuilder("used later");
        print("held by the caller", isCollected(usedLater) + " " + usedLater);
        Object usedByHandler = new StringBuilder("used by a handler");
        try {
            throw new IllegalStateException("" + isCollected(usedByHandler));
        } catch (IllegalStateException e) {
            print("held for a handler", e.getMessage() + " " + usedByHandler);
        }
    }

    static boolean isCollected(Object object) {
        var reference = new WeakReference<>(object);
        object = null;
        System.gc();
        return reference.get() == null;
    }
}
