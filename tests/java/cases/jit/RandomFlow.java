// stress: no
package jit;

import static support.Show.*;

import java.util.Arrays;
import java.util.Random;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import support.Forge;

/**
 * Methods made at random, of bytecode that javac does not write: loops with several entries, handlers that overlap and
 * lead anywhere, subroutines, operands that stay on the stack across jumps, and ints too large for where they go.
 * The arguments, if any, are the first seed and the number of methods.
 */
public class RandomFlow implements Opcodes {
    public interface Subject { long run(int one, int other, Cell cell, Object thing, int[] values); }

    public static class Cell {
        public static final RuntimeException FAILURE = new IllegalStateException();
        public static final byte[] BYTES = new byte[8];
        public static final boolean[] FLAGS = new boolean[8];
        public int I;
        public byte B;
        public char C;
        public boolean Z;
        public Cell next;

        public int step(int by) {
            if ((by & 31) == 7) throw FAILURE;
            return I += by;
        }

        public long sum() { return I + 3L * B + 5L * C + (Z ? 7 : 0); }
    }

    static final int CALLS = 300;
    static final String CELL = "jit/RandomFlow$Cell";
    static final String[] CAUGHT = {null, "java/lang/RuntimeException", "java/lang/NullPointerException",
        "java/lang/ArithmeticException", "java/lang/ArrayIndexOutOfBoundsException", "java/lang/ClassCastException"};
    // Locals.
    static final int[] INTS = {1, 2, 6, 7};
    static final int[] CELLS = {3, 8};
    static final int THING = 4, VALUES = 5, SUM = 9, FUEL = 11, RETURN_ADDRESS = 12, SCRATCH = 13;

    final Random random;
    final MethodVisitor code;
    final Label[] blocks;  // The last one returns. Each starts with an int on the stack.
    final boolean[] usesFuel;
    final Label subroutine = new Label();

    RandomFlow(Random random, MethodVisitor code) {
        this.random = random;
        this.code = code;
        blocks = new Label[3 + random.nextInt(9)];
        Arrays.setAll(blocks, i -> new Label());
        usesFuel = new boolean[blocks.length];
        for (int i = 0; i < blocks.length - 1; i++) usesFuel[i] = random.nextInt(3) == 0;
    }

    int any(int... choices) { return choices[random.nextInt(choices.length)]; }

    void ops(int... opcodes) { for (int opcode : opcodes) code.visitInsn(opcode); }

    void field(int opcode) {
        String name = String.valueOf((char) any('I', 'I', 'B', 'C', 'Z'));
        code.visitFieldInsn(opcode, CELL, name, name);
    }

    void cell() {
        switch (random.nextInt(12)) {
            case 0 -> Forge.construct(code, CELL);
            case 1 -> { cell(); code.visitFieldInsn(GETFIELD, CELL, "next", "L" + CELL + ";"); }
            case 2 -> { code.visitVarInsn(ALOAD, THING); code.visitTypeInsn(CHECKCAST, CELL); }
            default -> code.visitVarInsn(ALOAD, any(CELLS));
        }
    }

    void element(boolean isSmall, int depth) {
        boolean isFlag = random.nextBoolean();
        if (isSmall) code.visitFieldInsn(GETSTATIC, CELL, isFlag ? "FLAGS" : "BYTES", isFlag ? "[Z" : "[B");
        else code.visitVarInsn(ALOAD, VALUES);
        number(depth);
        if (random.nextInt(6) == 0) return;
        code.visitIntInsn(BIPUSH, 7);
        ops(IAND);
    }

    void number(int depth) {
        switch (random.nextInt(depth <= 0 ? 4 : 18)) {
            case 0, 1, 2 -> code.visitVarInsn(ILOAD, any(INTS));
            case 3 -> code.visitLdcInsn(any(0, 1, -1, 2, 5, 8, 300, 70_000, Integer.MIN_VALUE, Integer.MAX_VALUE));
            case 4, 5, 6 -> {
                number(depth - 1);
                number(depth - 1);
                if (random.nextInt(4) == 0) ops(SWAP);
                ops(any(IADD, IADD, ISUB, IMUL, IAND, IOR, IXOR, ISHL, ISHR, IUSHR, IDIV, IREM));
            }
            case 7 -> { number(depth - 1); ops(any(I2B, I2C, I2S, INEG)); }
            case 8 -> { number(depth - 1); statement(depth - 1); }
            case 9 -> { number(depth - 1); ops(DUP); code.visitVarInsn(ISTORE, any(INTS)); }
            case 10 -> { cell(); field(GETFIELD); }
            case 11 -> { element(false, depth - 1); ops(IALOAD); }
            case 12 -> { element(true, depth - 1); ops(BALOAD); }
            case 13 -> { code.visitVarInsn(ALOAD, THING); code.visitTypeInsn(INSTANCEOF, CELL); }
            case 14 -> { cell(); number(depth - 1); code.visitMethodInsn(INVOKEVIRTUAL, CELL, "step", "(I)I", false); }
            case 15 -> { code.visitVarInsn(LLOAD, SUM); number(depth - 1); ops(I2L, LCMP); }
            case 16 -> { number(depth - 1); ops(I2F, DUP, FDIV); number(0); ops(I2F, any(FCMPL, FCMPG)); }
            default -> {
                number(depth - 1);
                code.visitMethodInsn(INVOKESTATIC, "Flow", "cut", "(I)" + (char) any('Z', 'B', 'C', 'S'), false);
            }
        }
    }

    void statement(int depth) {
        switch (random.nextInt(13)) {
            case 0, 1 -> code.visitIincInsn(any(INTS), any(1, 1, -1, 3));
            case 2, 3 -> { number(depth); code.visitVarInsn(ISTORE, any(INTS)); }
            case 4 -> { number(depth); addToSum(); }
            case 5 -> { cell(); number(depth); field(PUTFIELD); }
            case 6 -> { element(false, depth); number(depth); ops(IASTORE); }
            case 7 -> { element(true, depth); number(depth); ops(BASTORE); }
            case 8 -> { cell(); code.visitVarInsn(ASTORE, any(CELLS[0], CELLS[1], THING)); }
            case 9 -> { cell(); cell(); code.visitFieldInsn(PUTFIELD, CELL, "next", "L" + CELL + ";"); }
            case 10 -> {
                number(depth);
                number(depth);
                ops(DUP2, DUP_X2, any(IXOR, ISUB), DUP_X1, POP2, IADD, ISUB);
                code.visitVarInsn(ISTORE, any(INTS));
            }
            // One local holds values of several kinds.
            case 11 -> { cell(); code.visitVarInsn(ASTORE, SCRATCH); }
            default -> { number(depth); ops(I2D); code.visitVarInsn(DSTORE, SCRATCH); }
        }
    }

    void addToSum() {
        ops(I2L);
        code.visitVarInsn(LLOAD, SUM);
        code.visitLdcInsn(31L);
        ops(LMUL, LADD);
        code.visitVarInsn(LSTORE, SUM);
    }

    void useFuel() {
        code.visitIincInsn(FUEL, -1);
        code.visitVarInsn(ILOAD, FUEL);
        code.visitJumpInsn(IFLT, blocks[blocks.length - 1]);
    }

    /** Every way back costs fuel. */
    Label target(int from) {
        for (;;) {
            int to = random.nextInt(blocks.length);
            if (to > from ? random.nextInt(3) == 0 : usesFuel[to]) return blocks[to];
        }
    }

    void jump(int from) {
        switch (random.nextInt(9)) {
            case 0 -> code.visitJumpInsn(JSR, subroutine);
            case 1 -> { cell(); code.visitJumpInsn(any(IFNULL, IFNONNULL), target(from)); }
            case 2 -> { cell(); cell(); code.visitJumpInsn(any(IF_ACMPEQ, IF_ACMPNE), target(from)); }
            case 3 -> {
                number(1);
                ops(ICONST_5, IREM);
                code.visitTableSwitchInsn(-1, 2, blocks[from + 1], target(from), target(from), target(from), target(from));
            }
            case 4, 5 -> { number(2); code.visitJumpInsn(IFEQ + random.nextInt(6), target(from)); }
            default -> { number(1); number(0); code.visitJumpInsn(IF_ICMPEQ + random.nextInt(6), target(from)); }
        }
    }

    void method() {
        int last = blocks.length - 1;
        Label[] handlers = new Label[random.nextInt(4)];
        for (int i = 0; i < handlers.length; i++) {
            int first = random.nextInt(last);
            code.visitTryCatchBlock(blocks[first], blocks[first + 1 + random.nextInt(last - first)],
                                    handlers[i] = new Label(), CAUGHT[random.nextInt(CAUGHT.length)]);
        }
        Forge.construct(code, CELL);
        code.visitVarInsn(ASTORE, CELLS[1]);
        ops(ICONST_0, ICONST_0, ICONST_3, LCONST_1);
        code.visitVarInsn(LSTORE, SUM);
        code.visitVarInsn(ISTORE, INTS[2]);
        code.visitVarInsn(ISTORE, INTS[3]);
        code.visitIntInsn(BIPUSH, 30);
        code.visitVarInsn(ISTORE, FUEL);
        for (int i = 0; i < last; i++) {
            code.visitLabel(blocks[i]);
            if (usesFuel[i]) useFuel();
            if (random.nextBoolean()) { number(1); ops(any(IADD, IXOR)); }
            for (int count = random.nextInt(3); count > 0; count--) statement(random.nextInt(3));
            jump(i);
        }
        code.visitLabel(blocks[last]);
        addToSum();
        for (int local : INTS) { code.visitVarInsn(ILOAD, local); addToSum(); }
        code.visitVarInsn(ALOAD, CELLS[1]);
        code.visitMethodInsn(INVOKEVIRTUAL, CELL, "sum", "()J", false);
        code.visitVarInsn(LLOAD, SUM);
        ops(LADD, LRETURN);
        for (Label handler : handlers) {
            code.visitLabel(handler);
            if (random.nextBoolean()) code.visitTypeInsn(INSTANCEOF, CAUGHT[2]);
            else ops(POP, ICONST_2);
            useFuel();
            code.visitJumpInsn(GOTO, blocks[random.nextInt(blocks.length)]);
        }
        code.visitLabel(subroutine);
        code.visitVarInsn(ASTORE, RETURN_ADDRESS);
        statement(1);
        code.visitVarInsn(RET, RETURN_ADDRESS);
    }

    static Subject subject(int seed) throws Exception {
        Random random = new Random(seed * 0x9e3779b97f4a7c15L);
        byte[] bytes = Forge.assemble(V1_5, ACC_PUBLIC, "Flow", Forge.OBJECT, writer -> {
            Forge.method(writer, ACC_PUBLIC | (seed % 4 == 0 ? ACC_SYNCHRONIZED : 0), "run",
                         "(IIL" + CELL + ";Ljava/lang/Object;[I)J", code -> new RandomFlow(random, code).method());
            for (char result : "ZBCS".toCharArray()) {
                Forge.method(writer, ACC_STATIC, "cut", "(I)" + result, code -> {
                    code.visitVarInsn(ILOAD, 0);
                    code.visitInsn(IRETURN);
                });
            }
        }, "jit/RandomFlow$Subject");
        return (Subject) new Forge().define("Flow", bytes).getConstructor().newInstance();
    }

    /** The inputs grow stranger. */
    static long exercise(Subject subject) {
        Random random = new Random(1);
        int[] values = new int[8];
        long sum = 0;
        for (int call = 0; call < CALLS; call++) {
            boolean isStrange = call > CALLS / 2 && random.nextInt(3) == 0;
            Cell cell = new Cell();
            cell.next = isStrange ? null : cell;
            try {
                sum += subject.run(random.nextInt(8), isStrange ? random.nextInt() : random.nextInt(8),
                                   isStrange && call % 3 == 0 ? null : cell, isStrange && call % 2 == 0 ? values : cell, values);
            } catch (RuntimeException failure) {
                sum += failure.getClass().getName().hashCode();
            }
            sum = sum * 31 + cell.sum() + Arrays.hashCode(values) + Arrays.hashCode(Cell.BYTES) + Arrays.hashCode(Cell.FLAGS);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        int first = args.length > 0 ? Integer.parseInt(args[0]) : 0;
        int count = args.length > 1 ? Integer.parseInt(args[1]) : 150;
        for (int seed = first; seed < first + count; seed++) {
            Arrays.fill(Cell.BYTES, (byte) 0);
            Arrays.fill(Cell.FLAGS, false);
            print("method " + seed, exercise(subject(seed)));
        }
    }
}
