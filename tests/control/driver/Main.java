package driver;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Runs the public static methods of one group of checks, or only the one that is named. */
public final class Main {
    public static void main(String[] args) throws Exception {
        Method[] checks = Class.forName("driver." + args[0] + "Checks").getDeclaredMethods();
        Arrays.sort(checks, Comparator.comparing(Method::getName));
        for (Method check : checks) {
            if (!Modifier.isPublic(check.getModifiers()) || args.length > 1 && !check.getName().equals(args[1])) continue;
            System.out.println(check.getName());
            try {
                check.invoke(null);
            } catch (ReflectiveOperationException failure) {
                failure.getCause().printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        }
    }

    static void check(boolean condition, String expectation) {
        if (!condition) throw new AssertionError("expected that " + expectation);
    }

    static <T extends Throwable> T thrownBy(Class<T> type, Callable<?> action) {
        try {
            action.call();
        } catch (Throwable thrown) {
            if (type.isInstance(thrown)) return type.cast(thrown);
            throw new AssertionError("expected " + type, thrown);
        }
        throw new AssertionError("expected " + type);
    }

    static void eventually(BooleanSupplier condition, String expectation) {
        for (int round = 0; round < 200 && !condition.getAsBoolean(); round++) {
            LockSupport.parkNanos(round * 1_000_000L);
            System.gc();
        }
        check(condition.getAsBoolean(), expectation);
    }
}
