package invoke;

import static support.Show.print;
import static support.Show.show;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.DoubleBinaryOperator;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/** Lambdas and concatenations that the VM links itself must be just like those that it leaves to the JDK. */
public class CallSiteForms {
    interface Saved extends Supplier<String>, Serializable {}

    interface Greeter {
        private String secret() { return "private in interface"; }
        static String shared() { return "static in interface"; }
        default Supplier<String> reveal() { return this::secret; }
    }

    private final String field = "field";

    private CallSiteForms() {}

    private static Supplier<String> constant() { return () -> "constant"; }

    private static Object roundTrip(Object value) throws IOException, ClassNotFoundException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        }
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    private static void describe(String label, Object lambda) {
        Class<?> type = lambda.getClass();
        print(label, List.of(type.isHidden(), type.isSynthetic(), type.getModifiers(), type.getNestHost(),
            Arrays.asList(type.getInterfaces()), type.getDeclaredFields().length, type.getDeclaredConstructors().length,
            Arrays.stream(type.getDeclaredMethods()).map(Method::getName).sorted().toList(),
            type.getProtectionDomain() == CallSiteForms.class.getProtectionDomain(),
            type.getName().replaceAll("\\$\\d+/0x.*", "")));
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    private static void lambdas(long wide, double real, byte small) throws IOException, ClassNotFoundException {
        CallSiteForms self = ((Supplier<CallSiteForms>) CallSiteForms::new).get();
        Function<Integer, String> capturing = n -> self.field + wide + n + real + small;
        print("captures", capturing.apply(7));
        print("one instance", constant() == constant());
        print("unboxes and boxes", ((BiFunction<Integer, Integer, Integer>) Integer::sum).apply(2, 3));
        print("unboxes a result", ((ToIntFunction<String>) Integer::valueOf).applyAsInt("12"));
        print("boxes an argument", ((IntFunction<String>) java.util.Objects::toString).apply(5));
        print("widens", ((IntToLongFunction) Long::reverse).applyAsLong(1));
        print("erased result", ((LongSupplier) List.of(9L).iterator()::next).getAsLong());
        print("wide arguments", ((DoubleBinaryOperator) Math::max).applyAsDouble(real, 1));
        print("array", ((IntFunction<int[]>) int[]::new).apply(2));
        print("interface", List.of(new Greeter() {}.reveal().get(), ((Supplier<String>) Greeter::shared).get()));
        List<String> list = new ArrayList<>();
        ((Consumer<String>) list::add).accept("dropped result");
        print("void", list);
        show("wrong argument", () -> ((Function) capturing).apply("text"));
        show("null to unbox", () -> ((Function<Integer, Integer>) Integer::signum).apply(null));
        show("null receiver", () -> ((Function<String, Integer>) String::length).apply(null));

        Saved saved = () -> "saved " + wide + small + real;
        print("serialised", ((Saved) roundTrip(saved)).get());
        print("comparator", ((Comparator<java.util.Map.Entry<String, Integer>>) roundTrip(java.util.Map.Entry.comparingByValue()))
            .compare(java.util.Map.entry("a", 2), java.util.Map.entry("b", 1)));
        describe("plain", capturing);
        describe("constant", constant());
        describe("serialisable", saved);
        describe("marked", (Runnable & Serializable) () -> {});
    }

    private static void concatenations(boolean z, byte b, short s, char c, int i, long j, float f, double d, Object none) {
        print("all kinds", "<" + z + b + " " + s + c + i + ", " + j + f + "/" + d + none + ">");
        print("wide constant", ("\u4e2d" + i + "\u00e9\0").chars().boxed().toList());
        print("wide argument", ("a" + (char) (c + 0x4e00) + j).chars().boxed().toList());
        print("tags in the text", ("\1" + i + "\2").chars().boxed().toList());
        Object silent = new Object() {
            @Override
            public String toString() { return null; }
        };
        print("null text", "" + silent + silent);
        String same = String.valueOf(i);
        print("always new", (Object) ("" + same) != same);
    }

    public static void main(String[] args) throws IOException, ClassNotFoundException {
        lambdas(1L << 40, 2.5, (byte) -3);
        concatenations(true, (byte) -1, (short) -300, 'c', Integer.MIN_VALUE, Long.MIN_VALUE, 1.5f, 1e-9, null);
    }
}
