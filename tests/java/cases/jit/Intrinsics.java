package jit;

import static support.Show.*;

import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.IntFunction;

/** The methods that the JIT expands itself, on ordinary arguments first and then on all that can go wrong. */
public class Intrinsics {
    static final Class<?>[] TYPES = {String.class, Object.class, Integer.class, Number.class, int.class, void.class,
        List.class, Serializable.class, int[].class, long[].class, Object[].class, String[].class, int[][].class,
        Comparable[].class, Cloneable.class, null};
    static final Object[] VALUES = {new String[] {"a", "b", "c"}, new String[4], new Object[] {"x", 1, null},
        new Integer[3], new int[] {1, 2, 3}, new int[5], new long[3], new int[2][1], new boolean[2], "text", 7, null};
    static final long[] NUMBERS = {0, 1, -1, 2, 31, 32, 63, 64, 0x80, Integer.MIN_VALUE, Integer.MAX_VALUE,
        Long.MIN_VALUE, Long.MAX_VALUE, 0x0123456789abcdefL, 0x7ff8000000000000L, 0xbfe0000000000000L};
    static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

    static final class Sheep implements Cloneable {
        byte small = -3;
        boolean flag = true;
        volatile long wide;
        Object friend = "friend";

        Sheep copy() {
            try {
                return (Sheep) super.clone();
            } catch (CloneNotSupportedException impossible) {
                throw new AssertionError(impossible);
            }
        }
    }

    static void check(String label, int cases, IntFunction<Object> body) {
        int hash = 0;
        for (int i = 0; i < 200 + 2 * cases; i++) {
            Object outcome;
            try {
                outcome = body.apply(i < 200 ? 0 : i % cases);
            } catch (RuntimeException failure) {
                outcome = failure.getClass().getName();
            }
            hash = hash * 31 + String.valueOf(outcome).hashCode();
        }
        print(label, hash);
    }

    static Object copied(Object from, Object to, int at, int count) {
        Object target = to instanceof Object[] objects ? objects.clone() : to instanceof int[] ints ? ints.clone() : to;
        System.arraycopy(from, 0, target, at, count);
        return Arrays.deepToString(new Object[] {target});
    }

    static Object integers(long a, long b) {
        int x = (int) a, y = (int) b;
        return List.of(Long.numberOfLeadingZeros(a), Integer.numberOfTrailingZeros(x), Long.bitCount(a),
            Integer.reverseBytes(x), Long.reverseBytes(a), Integer.rotateLeft(x, y), Long.rotateRight(a, y),
            Math.multiplyHigh(a, b), Math.min(x, y), Math.max(a, b), Math.abs(x), x / 8, x % 8, (x >>> 1) % 8);
    }

    static Object reals(double value) {
        return List.of(Math.floor(value), Math.ceil(value), Math.rint(value), Math.sqrt(value), Math.abs(value),
            Math.abs((float) value), (int) value, (long) value, value < 0, !(value >= 0));
    }

    public static void main(String[] args) {
        int types = TYPES.length, values = VALUES.length, numbers = NUMBERS.length;
        check("classes", types, i -> TYPES[i].isArray() + " " + TYPES[i].isInterface() + TYPES[i].isPrimitive() + TYPES[i].getSuperclass());
        check("assignable", types * types, i -> TYPES[i / types].isAssignableFrom(TYPES[i % types]));
        check("constant classes", types, i -> Object.class.isAssignableFrom(TYPES[i]) + " " + int.class.isAssignableFrom(TYPES[i])
            + Object[].class.isAssignableFrom(TYPES[i]) + List.class.getSuperclass() + int[].class.getSuperclass());
        check("instances", types * values, i -> TYPES[i / values].isInstance(VALUES[i % values]));
        check("casts", types * values, i -> TYPES[i / values].cast(VALUES[i % values]) == null);
        check("new arrays", types * 3, i -> Array.newInstance(TYPES[i / 3], 1 - i % 3).getClass());
        check("lengths", values, i -> Array.getLength(VALUES[i]));
        check("copies", values * values * 4, i -> copied(VALUES[i / 4 / values], VALUES[i / 4 % values], i % 2, i % 4 == 3 ? -1 : 3));
        check("stores", 4 * values, i -> (((Object[]) VALUES[i / values]).clone()[0] = VALUES[i % values]) == null);
        check("indices", numbers * numbers, i -> Objects.checkIndex((int) NUMBERS[i / numbers], (int) NUMBERS[(i + 1) % numbers]));
        check("integers", numbers * numbers, i -> integers(NUMBERS[i / numbers], NUMBERS[i % numbers]));
        check("reals", numbers, i -> reals(Double.longBitsToDouble(NUMBERS[i])));
        check("hashes", values, i -> System.identityHashCode(VALUES[i]) == System.identityHashCode(VALUES[i]) && (VALUES[i] != null || System.identityHashCode(VALUES[i]) == 0));
        check("referents", values, i -> new WeakReference<>(VALUES[2]).refersTo(VALUES[i]));
        check("callers", 1, i -> MethodHandles.lookup().lookupClass());
        check("clones", numbers, i -> {
            Sheep sheep = new Sheep();
            sheep.wide = NUMBERS[i];
            Sheep copy = sheep.copy();
            sheep.small++;
            return List.of(copy != sheep, copy.small, copy.flag, copy.wide, copy.friend);
        });
        check("views of bytes", 12, i -> {
            byte[] bytes = new byte[12];
            bytes[i] = 1;
            INTS.set(bytes, i, (int) INTS.get(bytes, i) + 0x01020304);
            ByteBuffer.wrap(bytes).putShort(i / 2, (short) -2);
            return bytes[i] + Arrays.toString(bytes);
        });
        check("atomics", numbers, i -> {
            AtomicLongArray cells = new AtomicLongArray(NUMBERS);
            return List.of(cells.getAndAdd(i, 5), cells.compareAndSet(i, 5, 9), cells.compareAndExchange(i, 6, 1), cells.getAndSet(i, 2), cells.get(i));
        });
    }
}
