package reflection;

import static support.Show.*;

import java.io.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.IntBinaryOperator;

public class Invocation {
    record Pair(int left, String right) implements Serializable {}
    abstract static class Abstract { Abstract() {} }
    private final long fixed = Long.parseLong("1");
    static final Object CONSTANT = new Object();

    static double widen(short s, long l, double d) { return s + l + d; }
    static void fail() throws IOException { throw new IOException(); }

    public static void main(String[] args) throws Exception {
        Method widen = Invocation.class.getDeclaredMethod("widen", short.class, long.class, double.class);
        double sum = 0;
        // Past 15 calls the JDK switches to an accessor class that it generates.
        for (int i = 0; i < 40; i++) sum += (Double) widen.invoke(null, (byte) i, 'a', 1.5f);
        print("widened", sum);
        Method fresh = Math.class.getMethod("abs", int.class);
        show("narrowing", () -> fresh.invoke(null, 1L));
        show("count", () -> fresh.invoke(null));
        kind("null for a primitive", () -> fresh.invoke(null, (Object) null));
        show("wrong receiver", () -> String.class.getMethod("length").invoke(1));
        kind("null receiver", () -> String.class.getMethod("length").invoke(null));
        show("interface", () -> CharSequence.class.getMethod("charAt", int.class).invoke("xyz", 1));
        show("boolean", () -> Object.class.getMethod("equals", Object.class).invoke("a", "a"));
        show("wrapped", () -> Invocation.class.getDeclaredMethod("fail").invoke(null));
        kind("abstract", () -> Abstract.class.getDeclaredConstructor().newInstance());
        show("private", () -> Void.class.getDeclaredConstructor().newInstance());

        Field fixed = Invocation.class.getDeclaredField("fixed");
        Invocation object = new Invocation();
        kind("final", () -> fixed.setLong(object, 2));
        fixed.setAccessible(true);
        fixed.setInt(object, 3);
        print("final, opened", object.fixed);
        for (Field field : List.of(Invocation.class.getDeclaredField("CONSTANT"), Pair.class.getDeclaredField("right"))) {
            field.setAccessible(true);
            kind("never writable", () -> field.set(new Pair(1, ""), "x"));
        }

        Object proxy = Proxy.newProxyInstance(Invocation.class.getClassLoader(), new Class<?>[] {IntBinaryOperator.class, Iterator.class},
            (self, method, arguments) -> {
                if (method.isDefault()) return InvocationHandler.invokeDefault(self, method, arguments);
                if (arguments == null) throw new IOException();
                return (Integer) arguments[0] * (Integer) arguments[1];
            });
        print("proxy", ((IntBinaryOperator) proxy).applyAsInt(6, 7));
        run("proxy default", ((Iterator<?>) proxy)::remove);
        show("proxy undeclared", proxy::toString);

        ByteArrayOutputStream stored = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(stored)) {
            out.writeObject(new TreeMap<>(Map.of("pair", new Pair(1, "r"), "list", new ArrayList<>(List.of(1.5, 'c')))));
        }
        print("serialised", new ObjectInputStream(new ByteArrayInputStream(stored.toByteArray())).readObject());
    }
}
