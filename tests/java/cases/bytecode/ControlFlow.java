package bytecode;

import static support.Show.*;

import java.util.ArrayList;
import java.util.List;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import support.Forge;

public class ControlFlow implements Opcodes {
    static long wide;
    double narrow;

    static String pick(int key) {
        String dense = switch (key) { case -1 -> "a"; case 0 -> "b"; case 1, 2 -> "c"; default -> "d"; };
        return dense + switch (key) { case Integer.MIN_VALUE -> 1; case 1000 -> 2; case Integer.MAX_VALUE -> 3; default -> 4; };
    }

    static int unwind(List<String> log, int depth) {
        try (AutoCloseable resource = () -> log.add("close " + depth)) {
            if (depth == 0) throw new IllegalStateException();
            return unwind(log, depth - 1);
        } catch (Exception failure) {
            if (depth < 2) throw new UnsupportedOperationException(failure);
            return depth;
        } finally {
            log.add("finally " + depth);
        }
    }

    /** Local 0 is a reference at one call and an int at the other, while the subroutine collects garbage. */
    static void subroutine(MethodVisitor code) {
        Label body = new Label();
        Label end = new Label();
        code.visitInsn(ICONST_5);
        code.visitVarInsn(ISTORE, 0);
        code.visitJumpInsn(JSR, body);
        code.visitVarInsn(ILOAD, 0);
        code.visitIntInsn(NEWARRAY, T_INT);
        code.visitVarInsn(ASTORE, 0);
        code.visitJumpInsn(JSR, body);
        code.visitJumpInsn(GOTO, end);
        code.visitLabel(body);
        code.visitVarInsn(ASTORE, 300);
        code.visitMethodInsn(INVOKESTATIC, "java/lang/System", "gc", "()V", false);
        code.visitVarInsn(RET, 300);
        code.visitLabel(end);
        code.visitVarInsn(ALOAD, 0);
    }

    static void shuffle(MethodVisitor code, int opcode, int growth) {
        for (String text : List.of("a", "b", "c", "d")) code.visitLdcInsn(text);
        code.visitInsn(opcode);
        for (int left = 3 + growth; left > 0; left--) {
            code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/String", "concat", "(Ljava/lang/String;)Ljava/lang/String;", false);
        }
    }

    static void wideAndFar(MethodVisitor code) {
        Label far = new Label();
        code.visitInsn(ICONST_1);
        code.visitVarInsn(ISTORE, 1000);
        code.visitIincInsn(1000, -30000);
        code.visitJumpInsn(GOTO, far);
        for (int i = 0; i < 40000; i++) code.visitInsn(NOP);
        code.visitLabel(far);
        code.visitVarInsn(ILOAD, 1000);
        code.visitMethodInsn(INVOKESTATIC, "java/lang/String", "valueOf", "(I)Ljava/lang/String;", false);
    }

    public static void main(String[] args) {
        for (int key : new int[] {Integer.MIN_VALUE, -2, -1, 0, 2, 3, 1000, Integer.MAX_VALUE}) print("switch", pick(key));
        List<String> log = new ArrayList<>();
        print("unwind", unwind(log, 3) + " " + log);
        long[] longs = {5};
        ControlFlow object = new ControlFlow();
        print("two-slot copies", (longs[0]++ + (wide = longs[0] += 2) + wide++) + " " + object.narrow++ + " " + object.narrow);
        int[][] shuffles = {{POP, -1}, {POP2, -2}, {DUP, 1}, {DUP_X1, 1}, {DUP_X2, 1}, {DUP2, 2}, {DUP2_X1, 2}, {DUP2_X2, 2}, {SWAP, 0}};
        for (int[] row : shuffles) show("shuffle " + row[0], () -> new Forge().evaluate(V17, code -> shuffle(code, row[0], row[1])));
        show("jsr and ret", () -> new Forge().evaluate(V1_4, ControlFlow::subroutine));
        show("wide and goto_w", () -> new Forge().evaluate(V1_5, ControlFlow::wideAndFar));
        kind("exit without enter", () -> new Forge().evaluate(V17, code -> {
            code.visitLdcInsn("lock");
            code.visitInsn(DUP);
            code.visitInsn(MONITOREXIT);
        }));
    }
}
