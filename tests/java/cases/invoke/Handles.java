package invoke;

import static support.Show.*;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;
import java.util.List;

public class Handles {
    static long total;
    private double weight = 1.5;

    static String mixed(byte b, long l, float f, Object o, double d, char c, boolean z) { return "" + b + l + f + o + d + c + z; }
    private String own() { return "private"; }
    @Override public String toString() { return "handles"; }
    static int fail(int n) { throw new IllegalStateException("n=" + n); }

    public static void main(String[] args) throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle mixed = lookup.findStatic(Handles.class, "mixed",
            methodType(String.class, byte.class, long.class, float.class, Object.class, double.class, char.class, boolean.class));
        show("exact", () -> (String) mixed.invokeExact((byte) -1, 1L << 40, 2f, (Object) "o", 3d, 'c', true));
        show("adapted", () -> mixed.invoke((Byte) (byte) 1, 2, 3, 4, 5, 'c', Boolean.FALSE));
        show("spread", () -> mixed.invokeWithArguments((byte) 1, 2, 3, 4, 5, 'c', true));
        show("wrong type", () -> (int) mixed.invokeExact());
        MethodHandle size = lookup.findVirtual(List.class, "size", methodType(int.class));
        show("interface", () -> size.invoke(List.of(1, 2)));
        kind("null receiver", () -> size.invoke(null));
        show("virtual", () -> lookup.findVirtual(Object.class, "toString", methodType(String.class)).invoke(new Handles()));
        show("Object's through an interface", () -> lookup.findVirtual(Runnable.class, "getClass", methodType(Class.class)).invoke(new Thread()));
        show("special", () -> lookup.findSpecial(Handles.class, "own", methodType(String.class), Handles.class).invoke(new Handles()));
        show("constructor", () -> lookup.findConstructor(StringBuilder.class, methodType(void.class, String.class)).invoke("built"));
        show("array clone", () -> MethodHandles.publicLookup().findVirtual(int[].class, "clone", methodType(Object.class)).invoke(new int[] {1}));
        show("getter", () -> lookup.findGetter(Handles.class, "weight", double.class).invoke(new Handles()));
        lookup.findStaticSetter(Handles.class, "total", long.class).invoke(7);
        print("setter", total);
        show("varargs", () -> lookup.unreflect(String.class.getMethod("format", String.class, Object[].class)).invoke("%s-%s", 1, 2));
        show("caller sensitive", () -> lookup.findStatic(Class.class, "forName", methodType(Class.class, String.class)).invoke("invoke.Handles"));
        show("revealed", () -> lookup.revealDirect(size));
        kind("absent", () -> lookup.findStatic(Handles.class, "absent", methodType(void.class)));
        kind("absent field", () -> lookup.findGetter(Handles.class, "absent", int.class));
        kind("not static", () -> lookup.findStatic(Handles.class, "own", methodType(String.class)));
        kind("inaccessible", () -> lookup.findGetter(String.class, "hash", int.class));

        MethodHandle fail = lookup.findStatic(Handles.class, "fail", methodType(int.class, int.class));
        MethodHandle sum = lookup.findStatic(Integer.class, "sum", methodType(int.class, int.class, int.class));
        MethodHandle fallback = MethodHandles.dropArguments(MethodHandles.identity(int.class), 0, IllegalStateException.class);
        show("catch", () -> MethodHandles.catchException(fail, IllegalStateException.class, fallback).invoke(9));
        show("loop", () -> MethodHandles.countedLoop(MethodHandles.constant(int.class, 300), null, sum).invoke());
        MutableCallSite site = new MutableCallSite(MethodHandles.insertArguments(sum, 0, 1));
        MethodHandle invoker = site.dynamicInvoker();
        int result = 0;
        for (int i = 0; i < 2000; i++) {
            if (i == 1500) site.setTarget(MethodHandles.insertArguments(sum, 0, 1000));
            result = (int) invoker.invokeExact(result);
        }
        print("retargeted", result);
    }
}
