package linking;

import static support.Show.*;

import jdk.internal.org.objectweb.asm.Opcodes;
import support.Forge;

/** Which method a call reaches (JVMS §5.4.5, §5.4.6). */
public class Selection implements Opcodes {
    static final String TEXT = "()Ljava/lang/String;";

    static Forge hierarchy() {
        Forge forge = new Forge()
            .addInterface("Left", type -> Forge.textMethod(type, ACC_PUBLIC, "m", "Left"))
            .addInterface("Right", type -> Forge.textMethod(type, ACC_PUBLIC, "m", "Right"))
            .addInterface("Refined", type -> Forge.textMethod(type, ACC_PUBLIC, "m", "Refined"), "Left")
            .addInterface("Bare", type -> type.visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "m", TEXT, null, null))
            .addInterface("Withdrawn", type -> type.visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "m", TEXT, null, null), "Left")
            .add(ACC_PUBLIC, "Conflict", Forge.OBJECT, type -> {}, "Left", "Right")
            .add(ACC_PUBLIC, "Specific", Forge.OBJECT, type -> {}, "Left", "Refined")
            .add(ACC_PUBLIC, "OneBody", Forge.OBJECT, type -> {}, "Bare", "Left")
            .add(ACC_PUBLIC, "NoBody", Forge.OBJECT, type -> {}, "Left", "Withdrawn")
            .add(ACC_PUBLIC, "Plain", Forge.OBJECT, type -> {}, "Left")
            .add(ACC_PUBLIC, "Later", "Plain", type -> {}, "Refined")
            .add(ACC_PUBLIC, "Shy", Forge.OBJECT, type -> Forge.textMethod(type, 0, "m", "Shy"), "Left")
            .add(ACC_PUBLIC, "Private", Forge.OBJECT, type -> Forge.textMethod(type, ACC_PRIVATE, "m", "Private"), "Left")
            .add(ACC_PUBLIC, "Root", Forge.OBJECT, type -> Forge.textMethod(type, 0, "m", "Root"))
            .add(ACC_PUBLIC, "Opened", "Root", type -> Forge.textMethod(type, ACC_PUBLIC, "m", "Opened"));
        String[][] overriders = {{"far/Stranger", "Root"}, {"far/ThroughOpened", "Opened"}, {"Back", "far/Stranger"}};
        for (String[] row : overriders) forge.add(ACC_PUBLIC, row[0], row[1], type -> Forge.textMethod(type, ACC_PUBLIC, "m", row[0]));
        return forge;
    }

    static void call(int opcode, String owner, String receiver) {
        kind(owner + ".m on " + receiver, () -> print("reached", hierarchy().evaluate(V17, code -> {
            Forge.construct(code, receiver);
            code.visitMethodInsn(opcode, owner, "m", TEXT, opcode == INVOKEINTERFACE);
        })));
    }

    interface Greeter {
        private String word() { return "hello"; }
        static String mark() { return "!"; }
        default String greet() { return word() + mark(); }
    }
    static class Loud implements Greeter {
        private final String secret = "nestmate";
        @Override public String greet() { return Greeter.super.greet().toUpperCase(); }
    }

    public static void main(String[] args) {
        for (String receiver : new String[] {"Specific", "OneBody", "NoBody", "Later", "Shy"}) {
            call(INVOKEINTERFACE, "Left", receiver);
            call(INVOKEVIRTUAL, receiver, receiver);
        }
        show("a withdrawn default", () -> hierarchy().evaluate(V17, code -> {
            Forge.construct(code, "NoBody");
            code.visitMethodInsn(INVOKEVIRTUAL, "NoBody", "m", TEXT, false);
        }));
        call(INVOKEVIRTUAL, "Conflict", "Conflict");
        call(INVOKEINTERFACE, "Left", "Private");
        call(INVOKEVIRTUAL, "Plain", "Later");
        for (String receiver : new String[] {"far/Stranger", "far/ThroughOpened", "Back"}) call(INVOKEVIRTUAL, "Root", receiver);
        call(INVOKEVIRTUAL, "far/Stranger", "Back");
        print("super, private and static", new Loud().greet() + new Loud().secret);
    }
}
