package bytecode;

import static support.Show.*;

import java.util.List;
import jdk.internal.org.objectweb.asm.Opcodes;

public class NullMessages {
    static NullMessages shared;
    NullMessages next;
    long count;
    int[][] grid = new int[2][];

    static String text(Object any, List<String> list) { return null; }

    static void parameters(long first, String[] second, boolean overwrite) {
        if (overwrite) second = null;
        second[0] = "";
    }

    void throughThis(int row) { grid[row][1]++; }

    public static void main(String[] args) {
        NullMessages object = new NullMessages();
        show("field", () -> object.next.next);
        run("assign", () -> shared.count = 1L);
        show("call", () -> text(null, null).indexOf("x", 1));
        show("length", () -> object.grid[1].length);
        show("unbox", () -> 1 + (Integer) (Object) shared);
        show("either", () -> (args.length == 0 ? shared : object).count);
        run("this", () -> object.throughThis(0));
        run("parameter", () -> parameters(0, null, false));
        run("overwritten", () -> parameters(0, null, true));
        run("throw", () -> { throw null; });
        run("monitor", () -> { synchronized (shared) { shared = object; } });
        run("explicit", () -> { throw new NullPointerException(); });
        run("native", () -> System.arraycopy(null, 0, args, 0, 0));
        show("without debug names", () -> new support.Forge().evaluate(Opcodes.V17, code -> {
            code.visitInsn(Opcodes.ACONST_NULL);
            code.visitVarInsn(Opcodes.ASTORE, 2);
            code.visitVarInsn(Opcodes.ALOAD, 2);
            code.visitInsn(Opcodes.DUP);
            code.visitInsn(Opcodes.MONITORENTER);
        }));
        NullMessages chain = new NullMessages();
        for (int i = 0; i < 6; i++) {
            NullMessages head = new NullMessages();
            head.next = chain;
            chain = head;
        }
        NullMessages first = chain;
        show("deep", () -> first.next.next.next.next.next.next.next.count);
    }
}
