package plugins;

import driver.Shared;
import java.lang.reflect.Proxy;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

public final class Husks {
    public static final class Subclass extends Shared.Base implements Callable<Object>, Runnable, Supplier<Object> {
        public Object own = new byte[1 << 20];

        public static int twice(int value) {
            return 2 * value;
        }

        public Object call() {
            return this;
        }

        public Object get() {
            return own;
        }

        public void run() {
            throw new AssertionError();
        }

        @Override
        public String greet() {
            return "plugin";
        }

        @Override
        public void act() {
            throw new AssertionError();
        }

        @Override
        public int count() {
            return 1;
        }

        @Override
        public int hashCode() {
            return 7;
        }

        @Override
        public boolean equals(Object other) {
            return true;
        }

        @Override
        public String toString() {
            return "plugin";
        }
    }

    public static final class Trace implements Callable<Object> {
        public Object call() {
            return new Exception();
        }
    }

    public static final class Dynamic implements Callable<Object> {
        public Object call() {
            Class<?>[] interfaces = {Supplier.class};
            return ((Supplier<?>) Proxy.newProxyInstance(getClass().getClassLoader(), interfaces, (a, b, c) -> new Dynamic[1])).get();
        }
    }
}
