package loading;

import static support.Show.*;

import java.util.Arrays;
import jdk.internal.org.objectweb.asm.Opcodes;
import support.Forge;

/** What JVMS §5.3.5 refuses when a class is derived. */
public class Definition implements Opcodes {
    static byte[] empty(int version, String name) { return Forge.assemble(version, ACC_PUBLIC, name, Forge.OBJECT, type -> {}); }

    @SuppressWarnings("deprecation")
    static void derive(String parent, String... interfaces) {
        Forge forge = new Forge()
            .add(ACC_PUBLIC, "Loop", "Derived", type -> {})
            .add(0, "other/Internal", Forge.OBJECT, type -> {})
            .add(ACC_PUBLIC, "Sealed", Forge.OBJECT, type -> type.visitPermittedSubclassExperimental("Elsewhere"))
            .add(ACC_PUBLIC, "Inviting", Forge.OBJECT, type -> type.visitPermittedSubclassExperimental("Derived"))
            .add(ACC_PUBLIC, "FinalMethod", Forge.OBJECT, type -> Forge.textMethod(type, ACC_PUBLIC | ACC_FINAL, "m", ""))
            .add(ACC_PUBLIC, "Derived", parent, type -> Forge.textMethod(type, ACC_PUBLIC, "m", ""), interfaces);
        kind("extends " + parent + " " + Arrays.toString(interfaces), () -> Class.forName("Derived", true, forge));
    }

    public static void main(String[] args) {
        byte[] good = empty(V17, "Good");
        show("unnamed", () -> new Forge().define(null, good));
        kind("wrong name", () -> new Forge().define("Other", good));
        show("truncated", () -> new Forge().define("Good", Arrays.copyOf(good, 30)));
        show("empty", () -> new Forge().define("Good", new byte[0]));
        show("not a class", () -> new Forge().define("Good", "<html></html>".getBytes()));
        show("too new", () -> new Forge().define("Good", empty(65, "Good")));
        show("preview", () -> new Forge().define("Good", empty(V17 | V_PREVIEW, "Good")));
        show("oldest", () -> new Forge().define("Good", empty(V1_1, "Good")).getConstructor().newInstance().getClass());
        show("reserved package", () -> new Forge().define("java.lang.Mine", empty(V17, "java/lang/Mine")));
        kind("reserved package, unnamed", () -> new Forge().define(null, empty(V17, "java/lang/Mine")));
        show("any letters", () -> new Forge().define(null, empty(V17, "p/\u00e9\u4e16\ud83d\ude00 -")).getName().chars().sum());
        Forge twice = new Forge();
        twice.define("Good", good);
        kind("twice", () -> twice.define("Good", good));
        for (String parent : new String[] {"java/lang/String", "java/lang/Runnable", "Absent", "Loop", "other/Internal", "Sealed",
                                           "Inviting", "FinalMethod", "jdk/internal/misc/VM"}) {
            derive(parent);
        }
        derive(Forge.OBJECT, "java/lang/Thread");
        kind("unverifiable", () -> new Forge().evaluate(V17, code -> code.visitInsn(ICONST_0)));
        kind("unverifiable and old", () -> new Forge().evaluate(V1_2, code -> code.visitInsn(ICONST_0)));
    }
}
