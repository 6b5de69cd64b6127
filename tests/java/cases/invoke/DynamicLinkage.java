package invoke;

import static support.Show.*;

import java.io.*;
import java.lang.invoke.*;
import java.util.function.*;
import jdk.internal.org.objectweb.asm.ConstantDynamic;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;
import support.Forge;

/** invokedynamic and dynamic constants, from javac and by hand. */
public class DynamicLinkage implements Opcodes {
    record Point(int x, double y, String label) {}

    public static Object bootstrap(MethodHandles.Lookup lookup, String name, Object type, Object... arguments) {
        print("bootstrap " + name + " " + type, arguments);
        return switch (name) {
            case "site" -> new ConstantCallSite(MethodHandles.constant(Object.class, "linked"));
            case "number" -> 1L << 40;
            case "nothing" -> null;
            default -> throw new IllegalStateException(name);
        };
    }

    static final Handle BOOTSTRAP = new Handle(H_INVOKESTATIC, "invoke/DynamicLinkage", "bootstrap",
        "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;", false);

    /** Runs the code twice, to show that neither success nor failure bootstraps again. */
    static void twice(String label, Consumer<jdk.internal.org.objectweb.asm.MethodVisitor> body) {
        Forge forge = new Forge().add(ACC_PUBLIC, "User", Forge.OBJECT, type ->
            Forge.method(type, ACC_PUBLIC | ACC_STATIC, "use", "()Ljava/lang/Object;", body.andThen(code -> code.visitInsn(ARETURN))));
        for (int i = 0; i < 2; i++) show(label, () -> forge.loadClass("User").getMethod("use").invoke(null));
    }

    public static void main(String[] args) throws Exception {
        long captured = args.length + 5;
        print("lambda", ((DoubleFunction<String>) d -> d + ":" + captured + 'c' + 1f + null).apply(2));
        print("references", ((Function<String, StringBuilder>) StringBuilder::new).andThen(StringBuilder::reverse).apply("abc"));
        print("record", new Point(1, 2, "p") + " " + new Point(1, 2, "p").equals(new Point(1, 2, "p")) + new Point(1, 2, "p").hashCode());
        ByteArrayOutputStream stored = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(stored)) {
            out.writeObject((LongSupplier & Serializable) () -> captured * 2);
        }
        print("serialised", ((LongSupplier) new ObjectInputStream(new ByteArrayInputStream(stored.toByteArray())).readObject()).getAsLong());

        ConstantDynamic number = new ConstantDynamic("number", "J", BOOTSTRAP);
        for (String name : new String[] {"site", "number", "failing"}) {
            twice("call " + name, code -> code.visitInvokeDynamicInsn(name, "()Ljava/lang/Object;", BOOTSTRAP,
                1, 2L, 3f, 4d, "five", Type.getType("[I"), Type.getMethodType("(I)V"), BOOTSTRAP, number));
        }
        for (String name : new String[] {"nothing", "number", "failing"}) {
            twice("constant " + name, code -> code.visitLdcInsn(new ConstantDynamic(name, "Ljava/lang/String;", BOOTSTRAP)));
        }
        twice("primitive constant", code -> {
            code.visitLdcInsn(number);
            code.visitMethodInsn(INVOKESTATIC, "java/lang/Long", "valueOf", "(J)Ljava/lang/Long;", false);
        });
        kind("handle into a class that does not verify", () -> new Forge()
            .add(ACC_PUBLIC, "Broken", Forge.OBJECT, type -> Forge.method(type, ACC_PUBLIC | ACC_STATIC, "m", "()I", code -> code.visitInsn(RETURN)))
            .evaluate(V17, code -> code.visitLdcInsn(new Handle(H_INVOKESTATIC, "Broken", "m", "()I", false))));
        twice("absent handle", code -> code.visitLdcInsn(new Handle(H_GETSTATIC, "java/lang/System", "absent", "I", false)));
    }
}
