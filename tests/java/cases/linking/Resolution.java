package linking;

import static support.Show.*;

import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import support.Forge;

/** Resolution is lazy, and each way for it to fail has its own error (JVMS §5.4.3). */
public class Resolution implements Opcodes {
    static final String TEXT = "()Ljava/lang/String;";
    static final String STRING = "Ljava/lang/String;";

    static Forge library() {
        return new Forge()
            .add(ACC_PUBLIC, "lib/Target", Forge.OBJECT, type -> {
                Forge.textMethod(type, ACC_PUBLIC, "instance", "instance");
                Forge.textMethod(type, ACC_PUBLIC | ACC_STATIC, "shared", "shared");
                Forge.textMethod(type, ACC_PRIVATE | ACC_STATIC, "secret", "secret");
                Forge.textMethod(type, ACC_PROTECTED | ACC_STATIC, "family", "family");
                type.visitMethod(ACC_PUBLIC | ACC_STATIC | ACC_NATIVE, "unbound", TEXT, null, null);
                type.visitField(ACC_PUBLIC | ACC_STATIC | ACC_FINAL, "CONSTANT", STRING, null, "constant");
                type.visitField(ACC_STATIC, "local", STRING, null, null);
            })
            .add(0, "lib/Internal", Forge.OBJECT, type -> {})
            .add(ACC_PUBLIC | ACC_ABSTRACT, "lib/Abstract", Forge.OBJECT, type -> {})
            .addInterface("lib/Face", type -> type.visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "instance", TEXT, null, null));
    }

    static void attempt(String label, Consumer<MethodVisitor> body) {
        kind(label, () -> print("gave", library().evaluate(V1_5, body)));
    }

    static Consumer<MethodVisitor> call(int opcode, String owner, String name) {
        return code -> {
            if (opcode != INVOKESTATIC) Forge.construct(code, "lib/Target");
            if (opcode == INVOKEVIRTUAL) code.visitTypeInsn(CHECKCAST, "lib/Target");
            code.visitMethodInsn(opcode, owner, name, TEXT, opcode == INVOKEINTERFACE);
        };
    }

    public static void main(String[] args) {
        for (String name : new String[] {"shared", "instance", "secret", "family", "absent", "unbound"}) {
            attempt("invokestatic " + name, call(INVOKESTATIC, "lib/Target", name));
        }
        attempt("invokevirtual of a static", call(INVOKEVIRTUAL, "lib/Target", "shared"));
        attempt("invokevirtual on an interface", call(INVOKEVIRTUAL, "lib/Face", "instance"));
        attempt("invokeinterface on a class", call(INVOKEINTERFACE, "lib/Target", "instance"));
        attempt("receiver lacks the interface", call(INVOKEINTERFACE, "lib/Face", "instance"));
        for (String name : new String[] {"CONSTANT", "local", "absent"}) {
            attempt("getstatic " + name, code -> code.visitFieldInsn(GETSTATIC, "lib/Target", name, STRING));
        }
        attempt("getfield of a static", code -> {
            Forge.construct(code, "lib/Target");
            code.visitFieldInsn(GETFIELD, "lib/Target", "CONSTANT", STRING);
        });
        attempt("write to a final", code -> {
            code.visitLdcInsn("new");
            code.visitInsn(DUP);
            code.visitFieldInsn(PUTSTATIC, "lib/Target", "CONSTANT", STRING);
        });
        for (String type : new String[] {"lib/Internal", "lib/Abstract", "lib/Face", "lib/Absent", "jdk/internal/misc/VM"}) {
            attempt("new " + type, code -> Forge.construct(code, type));
        }
        attempt("a null is cast without resolving", code -> {
            code.visitInsn(ACONST_NULL);
            code.visitTypeInsn(CHECKCAST, "lib/Absent");
        });
        show("message", () -> library().evaluate(V17, call(INVOKESTATIC, "lib/Target", "absent")));
        show("message", () -> library().evaluate(V17, code -> Forge.construct(code, "lib/Absent")));

        Forge late = new Forge().add(ACC_PUBLIC, "User", Forge.OBJECT, type ->
            Forge.method(type, ACC_PUBLIC | ACC_STATIC, "use", "()V", code -> {
                Forge.construct(code, "Late");
                code.visitInsn(RETURN);
            }));
        kind("before the class exists", () -> late.loadClass("User").getMethod("use").invoke(null));
        late.add(ACC_PUBLIC, "Late", Forge.OBJECT, type -> {});
        kind("a failure is remembered", () -> late.loadClass("User").getMethod("use").invoke(null));
    }
}
