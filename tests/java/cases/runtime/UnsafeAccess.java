package runtime;

import static support.Show.*;

import sun.misc.Unsafe;

public class UnsafeAccess {
    static String shared = "static";
    long number = 5;
    Object reference;

    public static void main(String[] args) throws Exception {
        var field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        UnsafeAccess object = (UnsafeAccess) unsafe.allocateInstance(UnsafeAccess.class);
        long number = unsafe.objectFieldOffset(UnsafeAccess.class.getDeclaredField("number"));
        long reference = unsafe.objectFieldOffset(UnsafeAccess.class.getDeclaredField("reference"));
        print("no constructor ran", unsafe.getAndAddLong(object, number, 9) + " " + object.number);
        System.gc();
        print("swap", unsafe.compareAndSwapObject(object, reference, null, new int[] {1}) + " " + unsafe.compareAndSwapObject(object, reference, null, ""));
        for (int i = 0; i < 300; i++) shared = shared.substring(0, 6) + new byte[100_000].length;
        print("young object in an old one", object.reference);
        var staticField = UnsafeAccess.class.getDeclaredField("shared");
        print("static", unsafe.getObject(unsafe.staticFieldBase(staticField), unsafe.staticFieldOffset(staticField)));
        kind("abstract", () -> unsafe.allocateInstance(Number.class));

        long address = unsafe.reallocateMemory(unsafe.allocateMemory(4), 16);
        unsafe.setMemory(address, 16, (byte) 1);
        unsafe.putDouble(address + 3, -2.5);
        short[] copy = new short[8];
        unsafe.copyMemory(null, address, copy, Unsafe.ARRAY_SHORT_BASE_OFFSET, 16);
        unsafe.freeMemory(address);
        print("off the heap", copy);
        kind("too much", () -> unsafe.allocateMemory(Long.MAX_VALUE / 2));
        run("unchecked throw", () -> unsafe.throwException(new java.io.IOException("checked")));
    }
}
