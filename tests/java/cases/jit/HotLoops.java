// stress: no
package jit;

import static jdk.internal.org.objectweb.asm.Opcodes.*;
import static support.Show.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import jdk.internal.org.objectweb.asm.Label;
import support.Forge;

/** Loops that are compiled while they run, and that keep leaving their code. */
public class HotLoops {
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
    static final MethodHandle TARGET = SITE.dynamicInvoker();

    static long raisesAgainAndAgain(int[] values) {
        long sum = 0;
        for (int i = 0; i < 3_000_000; i++) {
            try {
                sum += values[i % 101];
            } catch (ArrayIndexOutOfBoundsException expected) {
                sum ^= expected.getClass().getName().length() + i;
            }
        }
        return sum;
    }

    static long ignoresWhatItCatches(Object[] things) {
        long sum = 0;
        for (int i = 0; i < 300_000; i++) {
            try {
                try {
                    sum++;
                    sum += 1000 / ((String) things[i % 5]).length();
                } catch (ClassCastException | NullPointerException expected) {
                    sum *= 3;
                }
            } catch (IndexOutOfBoundsException expected) {
                sum -= 7;
            } catch (RuntimeException expected) {
                sum ^= i;
            }
        }
        return sum;
    }

    static final class Cursor {
        int position;
        byte small;
        Cursor partner = this;
    }

    static int walks(Cursor cursor, int[] values) {
        int sum = 0;
        for (cursor.position = 0; cursor.position < values.length - 2; cursor.small += 77) {
            if ((values[cursor.position++] & 3) == 0) cursor.partner.position++;
            sum += cursor.small;
        }
        return sum + cursor.position;
    }

    static long nested(int size) {
        long sum = 0;
        double weight = 0.5;
        for (int i = 0; i < 6; i++) {
            for (int j = 0; j < 5; j++) {
                if ((i + j) % 3 != 1) for (int k = 0; k < size; k++) sum += (long) (k * weight) ^ i * j;
                weight += 0.25;
            }
        }
        return sum;
    }

    static int strided(int[] values, int from, int to, int offset) {
        int sum = 0;
        for (int i = from; i < to; i += 3) sum += values[i + offset];
        for (int i = to - 1; i >= from; i -= 2) sum -= values[i + offset];
        for (int i = from; i <= to && sum != 77; i++) sum ^= values[i - from];
        return sum;
    }

    static long flips() {
        long sum = 0;
        try {
            for (int i = 0; i < 400_000; i++) {
                if (i % 10_000 == 0) SITE.setTarget(MethodHandles.constant(int.class, i));
                sum += (int) TARGET.invokeExact();
            }
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
        return sum;
    }

    /** Jumps between its steps at random, as coroutines and obfuscators do, so its loops have several entries. */
    static IntUnaryOperator tangled(int seed) throws Exception {
        Random random = new Random(seed);
        byte[] bytes = Forge.assemble(V1_5, ACC_PUBLIC, "Tangled", Forge.OBJECT, writer ->
            Forge.method(writer, ACC_PUBLIC, "applyAsInt", "(I)I", code -> {
                Label[] steps = new Label[4 + seed];
                Arrays.setAll(steps, i -> new Label());
                Label end = new Label();
                code.visitLdcInsn(seed);
                code.visitVarInsn(ISTORE, 2);
                for (Label step : steps) {
                    code.visitLabel(step);
                    code.visitIincInsn(1, -1);
                    code.visitVarInsn(ILOAD, 1);
                    code.visitJumpInsn(IFLE, end);
                    code.visitVarInsn(ILOAD, 2);
                    code.visitLdcInsn(random.nextInt() | 1);
                    code.visitInsn(IMUL);
                    code.visitVarInsn(ILOAD, 1);
                    code.visitInsn(IADD);
                    code.visitInsn(DUP);
                    code.visitVarInsn(ISTORE, 2);
                    code.visitJumpInsn(IFLT, steps[random.nextInt(steps.length)]);
                }
                code.visitJumpInsn(GOTO, steps[1]);
                code.visitLabel(end);
                code.visitVarInsn(ILOAD, 2);
                code.visitInsn(IRETURN);
            }), "java/util/function/IntUnaryOperator");
        return (IntUnaryOperator) new Forge().define("Tangled", bytes).getConstructor().newInstance();
    }

    public static void main(String[] args) throws Exception {
        int[] values = new Random(1).ints(100).toArray();
        print("raises again and again", raisesAgainAndAgain(values));
        print("ignores what it catches", ignoresWhatItCatches(new Object[] {"abc", "", null, 1}));
        Cursor cursor = new Cursor();
        int walked = 0;
        for (int i = 0; i < 20_000; i++) {
            cursor.partner = i % 3 == 0 ? cursor : new Cursor();
            walked = walked * 31 + walks(cursor, values);
        }
        print("fields that go round a loop", walked);
        print("nested", nested(50_000));
        int sum = 0;
        for (int i = 0; i < 30_000; i++) sum += strided(values, i % 7, 60 + i % 11, i % 5);
        print("strided", sum);
        int[][] edges = {{0, 99, 1}, {0, 99, 2}, {3, 50, -3}, {3, 50, -4}, {0, 100, 0}, {9, 2, 1000},
                         {Integer.MAX_VALUE - 5, Integer.MAX_VALUE, Integer.MIN_VALUE + 9}};
        for (int[] edge : edges) kind("edge", () -> print("sum", strided(values, edge[0], edge[1], edge[2])));
        print("a call site that keeps changing", flips());
        for (int seed = 0; seed < 12; seed++) {
            IntUnaryOperator operator = tangled(seed);
            int result = operator.applyAsInt(300_000);
            for (int i = 0; i < 2000; i++) result += operator.applyAsInt(i % 50);
            print("tangled", result);
        }
    }
}
