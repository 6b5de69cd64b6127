package plugins;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Proxy;
import java.util.concurrent.Callable;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

public final class Cycles {
    record Item(int number, String name) {}

    /** Links, reflects and allocates, so that a stop finds its callers all over the JDK and the JVM. */
    public static final class Busy implements Callable<Object> {
        public Object call() throws Exception {
            IntSupplier count = (IntSupplier) Proxy.newProxyInstance(getClass().getClassLoader(),
                    new Class<?>[] {IntSupplier.class}, (proxy, method, arguments) -> 40);
            MethodHandles.lookup().findVirtual(Item.class, "name", MethodType.methodType(String.class));
            return IntStream.range(0, count.getAsInt()).parallel().mapToObj(i -> new Item(i, "item " + i))
                    .map(Item::toString).collect(Collectors.joining()) + Item.class.getRecordComponents().length;
        }
    }
}
