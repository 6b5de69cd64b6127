package invoke;

import static support.Show.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

public class VarHandles {
    static String name = "a";
    byte small = 1;
    short neighbour = 7;
    long big;
    float real;
    final int fixed = 3;

    public static void main(String[] args) throws Exception {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        VarHandles object = new VarHandles();
        VarHandle small = lookup.findVarHandle(VarHandles.class, "small", byte.class);
        VarHandle big = lookup.findVarHandle(VarHandles.class, "big", long.class);
        VarHandle text = lookup.findStaticVarHandle(VarHandles.class, "name", String.class);
        print("byte", small.getAndAdd(object, (byte) -3) + " " + small.compareAndSet(object, (byte) -2, (byte) 9) + " " + object.small + object.neighbour);
        print("long", big.getAndBitwiseOr(object, 1L << 50) + " " + big.compareAndExchange(object, 0L, 1L));
        print("float", lookup.findVarHandle(VarHandles.class, "real", float.class).getAndAdd(object, 1.5f) + " " + object.real);
        print("static", text.getAndSet("b") + " " + text.compareAndSet("x", "c") + " " + text.getAcquire());
        kind("final", () -> lookup.findVarHandle(VarHandles.class, "fixed", int.class).set(object, 4));
        kind("wrong type", () -> big.set(object, "text"));
        VarHandle element = MethodHandles.arrayElementVarHandle(Object[].class);
        kind("bounds", () -> element.getVolatile(new Object[1], 1));
        kind("array store", () -> element.setRelease(new String[1], 0, 1));
        byte[] bytes = new byte[12];
        MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN).set(bytes, 3, 0x0102030405060708L);
        print("view", bytes);
        ByteBuffer direct = ByteBuffer.allocateDirect(16);
        MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN).getAndAdd(direct, 4, 258);
        print("direct", direct.getLong(0));
        show("as a method handle", () -> big.toMethodHandle(VarHandle.AccessMode.GET).invoke(object));
    }
}
