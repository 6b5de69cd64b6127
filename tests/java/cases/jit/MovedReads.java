// stress: no
package jit;

import static jdk.internal.org.objectweb.asm.Opcodes.*;
import static support.Show.*;

import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
import java.util.function.IntSupplier;
import java.util.function.IntToLongFunction;
import java.util.zip.CRC32;
import support.Forge;

/** Reads that look as if they could be made earlier, or only once, and cannot. */
public class MovedReads {
    static final int CALLS = 6000;
    static final Cell SPARE = new Cell();
    static Cell chosen;

    static class Cell {
        int value = 3;
        Cell next;
    }

    static final class Link {
        Cell cell = SPARE;
    }

    interface Marked {}

    static class MarkedCell extends Cell implements Marked {}

    static class Other implements Marked {
        long bits = -1;  // As a reference, this lies beyond any heap.
    }

    /** Only the test for null makes the chosen one safe to read. */
    static int choiceUnderATest(Cell maybe, boolean which) {
        int sum = 0;
        for (int i = 0; i < 40; i++) {
            if (maybe != null) sum += (which ? maybe : SPARE).value;
            sum ^= i;
        }
        return sum;
    }

    /** The same choice has been made before the loop, where it may be null. */
    static int repeatedChoice(Cell maybe, boolean which) {
        chosen = which ? maybe : SPARE;
        int sum = 0;
        for (int i = 0; i < 40; i++) {
            if (maybe != null) sum += (which ? maybe : SPARE).value;
            sum ^= i;
        }
        return sum;
    }

    /** The type test is rare in the outer loop, and the read that it protects is rare in the inner one alone. */
    static int readUnderARareTest(Object thing) {
        if (thing == null) return 0;
        int sum = 0;
        for (int i = 0; i < 16; i++) {
            if (i % 8 != 0 || !(thing instanceof Cell cell)) continue;
            for (int j = 0; j < 160; j++) {
                if (j % 8 == 0) sum += cell.next.value + i;
                sum ^= j;
            }
        }
        return sum;
    }

    /** Only the test of the array tells the class of an element that has been read before. */
    static int elementOfATestedArray(Object[] things) {
        if (things[0] == null) return 0;
        int sum = 0;
        for (int i = 0; i < 40; i++) {
            if (things instanceof Link[] links) sum += links[0].cell.value;
            sum ^= i;
        }
        return sum;
    }

    static int elementOfAChosenArray(Object[] things, Link[] spares, boolean which) {
        if (things == null || spares == null || (which ? things : spares)[0] == null) return 0;
        int sum = 0;
        for (int i = 0; i < 40; i++) {
            if (things instanceof Link[] links) sum += (which ? links : spares)[0].cell.value;
            sum ^= i;
        }
        return sum;
    }

    /** What is known of the array already does not give way to what the test shows. */
    static int elementOfATwiceTestedArray(Object thing) {
        if (thing == null || Marked[].class.cast(thing)[0] == null) return 0;
        int sum = 0;
        for (int i = 0; i < 40; i++) {
            if (Cell[].class.isInstance(thing)) sum += ((Cell[]) thing)[0].next.value;
            sum ^= i;
        }
        return sum;
    }

    /** The class of the choice is read before the loop, and has a component only behind the test. */
    static int storeInAChosenArray(Object thing, Object[] spares, boolean which, Object value) {
        if (thing == null || spares == null || value == null) return 0;
        int sum = (which ? thing : spares).getClass() == Other.class ? 1 : 0;
        for (int i = 0; i < 40; i++) {
            if (Object[].class.isInstance(thing)) (which ? (Object[]) thing : spares)[i & 1] = value;
            sum ^= i;
        }
        return sum;
    }

    static long checksumsOfChangingMemory(ByteBuffer buffer) {
        long sum = 0;
        for (int i = 0; i < 4; i++) {
            CRC32 first = new CRC32();
            first.update(buffer.clear());
            buffer.put(0, (byte) (buffer.get(0) + 1));
            CRC32 second = new CRC32();
            second.update(buffer.clear());
            sum += first.getValue() == second.getValue() ? 1_000_000 : first.getValue() & 0xff;
        }
        return sum;
    }

    /** Before Java 9, any of a class's methods may assign its static finals. */
    static IntSupplier countsInAStaticFinal() throws Exception {
        byte[] bytes = Forge.assemble(V1_8, ACC_PUBLIC, "Counter", Forge.OBJECT, writer -> {
            writer.visitField(ACC_STATIC | ACC_FINAL, "count", "I", null, null);
            Forge.method(writer, ACC_PUBLIC, "getAsInt", "()I", code -> {
                code.visitFieldInsn(GETSTATIC, "Counter", "count", "I");
                code.visitInsn(ICONST_1);
                code.visitInsn(IADD);
                code.visitInsn(DUP);
                code.visitFieldInsn(PUTSTATIC, "Counter", "count", "I");
                code.visitInsn(IRETURN);
            });
        }, "java/util/function/IntSupplier");
        return (IntSupplier) new Forge().define("Counter", bytes).getConstructor().newInstance();
    }

    /** The same goes for an instance's, though those of a hidden class are otherwise trusted. */
    static IntSupplier countsInAHiddenFinal() throws Exception {
        String name = "jit/HiddenCounter";
        byte[] bytes = Forge.assemble(V1_8, ACC_PUBLIC, name, Forge.OBJECT, writer -> {
            writer.visitField(ACC_FINAL, "count", "I", null, null);
            Forge.method(writer, ACC_PUBLIC, "getAsInt", "()I", code -> {
                code.visitVarInsn(ALOAD, 0);
                code.visitInsn(DUP);
                code.visitFieldInsn(GETFIELD, name, "count", "I");
                code.visitInsn(ICONST_1);
                code.visitInsn(IADD);
                code.visitInsn(DUP_X1);
                code.visitFieldInsn(PUTFIELD, name, "count", "I");
                code.visitInsn(IRETURN);
            });
        }, "java/util/function/IntSupplier");
        return (IntSupplier) MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass().getConstructor().newInstance();
    }

    static final class Hidden {
        static final IntSupplier COUNTER;

        static {
            try {
                COUNTER = countsInAHiddenFinal();
            } catch (Exception failure) {
                throw new AssertionError(failure);
            }
        }
    }

    static void repeat(String label, IntToLongFunction call) {
        long sum = 0;
        for (int i = 0; i < CALLS; i++) sum += call.applyAsLong(i);
        print(label, sum);
    }

    public static void main(String[] args) throws Exception {
        Cell cell = new Cell();
        cell.next = new Cell();
        Other other = new Other();
        ByteBuffer buffer = ByteBuffer.allocateDirect(64);
        IntSupplier counter = countsInAStaticFinal();
        repeat("a choice under a test", i -> choiceUnderATest(i % 5 == 0 ? null : cell, i % 2 == 0));
        repeat("a repeated choice", i -> repeatedChoice(i % 5 == 0 ? null : cell, i % 2 == 0));
        repeat("a read under a rare test", i -> readUnderARareTest(i % 5 == 0 ? other : cell));
        Link[] links = {new Link()};
        Object[] others = {other};
        repeat("an element of a tested array", i -> elementOfATestedArray(i % 5 == 0 ? others : links));
        repeat("an element of a chosen array",
                i -> elementOfAChosenArray(i % 5 == 0 ? others : links, links, i % 2 == 0));
        MarkedCell[] cells = {new MarkedCell(), null};
        cells[0].next = cell;
        Marked[] marked = {other};
        repeat("an element of a twice tested array", i -> elementOfATwiceTestedArray(i % 5 == 0 ? marked : cells));
        Cell[] spares = new Cell[2];
        repeat("a store in a chosen array",
                i -> storeInAChosenArray(i % 5 == 0 ? other : cells, spares, i % 2 == 0, cells[0]));
        repeat("checksums of changing memory", i -> checksumsOfChangingMemory(buffer));
        repeat("a static final that is assigned late", i -> counter.getAsInt());
        repeat("a hidden class's final that is assigned late", i -> Hidden.COUNTER.getAsInt());
    }
}
