// stress: no
package linking;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Opcodes;
import support.Forge;

/**
 * Resolution, access and selection (JVMS §5.4.3 to §5.4.6) of every kind of call, over seeded random hierarchies.
 * HotSpot errs, or crashes, where a default meets a class's private, static or foreign package-private method, so a
 * hierarchy has either those or interfaces. It gives the wrong error where invokeinterface meets two defaults, so there
 * two errors count as one.
 */
public class RandomHierarchies implements Opcodes {
    static final String TEXT = "()Ljava/lang/String;";
    static final int INTERFACES = 3;
    static final int CLASSES = 4;

    final Random random;
    final boolean classesImplement;
    final Forge forge = new Forge();
    final List<String> names = new ArrayList<>();
    final StringBuilder shape = new StringBuilder();

    RandomHierarchies(int seed) {
        random = new Random(seed * 7919L);
        classesImplement = seed % 2 != 0;
        for (int i = 0; i < INTERFACES + CLASSES; i++) names.add((classesImplement || random.nextBoolean() ? "p/" : "q/") + (i < INTERFACES ? "I" : "C") + i);
        for (int i = 0; i < names.size(); i++) addType(i);
    }

    int pick(int... choices) { return choices[random.nextInt(choices.length)]; }

    void addType(int index) {
        String name = names.get(index);
        boolean isInterface = index < INTERFACES;
        String[] interfaces = names.subList(0, Math.min(index, INTERFACES)).stream().filter(one -> (isInterface || classesImplement) && random.nextInt(3) == 0).toArray(String[]::new);
        int method = random.nextInt(5) < 2 ? -1
            : isInterface ? pick(ACC_PUBLIC, ACC_PUBLIC, ACC_PUBLIC | ACC_ABSTRACT, ACC_PUBLIC | ACC_STATIC, ACC_PRIVATE)
            : !classesImplement && random.nextInt(3) == 0 ? pick(ACC_PRIVATE, ACC_STATIC, ACC_STATIC | ACC_PROTECTED, ACC_STATIC | ACC_PUBLIC)
            : pick(ACC_PUBLIC, ACC_PUBLIC, ACC_PROTECTED, 0, 0) | pick(0, 0, 0, 0, ACC_ABSTRACT);
        shape.append(name).append(List.of(interfaces)).append(method < 0 ? "" : Integer.toHexString(method)).append(' ');
        forge.add(ACC_PUBLIC | (isInterface ? ACC_INTERFACE | ACC_ABSTRACT : ACC_SUPER), name, index <= INTERFACES ? Forge.OBJECT : names.get(index - 1), type -> {
            if (method >= 0 && (method & ACC_ABSTRACT) != 0) type.visitMethod(method, "m", TEXT, null, null);
            if (method >= 0 && (method & ACC_ABSTRACT) == 0) Forge.textMethod(type, method, "m", name);
            if (index == names.size() - 2) addCalls(type, name, List.of(interfaces));
        }, interfaces);
    }

    /** The caller is the last class but one, and the receiver is of the last. */
    void addCalls(ClassWriter type, String caller, List<String> direct) {
        for (int owner = 0; owner < names.size(); owner++) {
            boolean isInterface = owner < INTERFACES;
            String named = names.get(owner);
            addCall(type, "static" + owner, INVOKESTATIC, named, isInterface);
            addCall(type, (isInterface ? "interface" : "virtual") + owner, isInterface ? INVOKEINTERFACE : INVOKEVIRTUAL, named, isInterface);
            if (isInterface ? direct.contains(named) : owner <= names.indexOf(caller)) addCall(type, "special" + owner, INVOKESPECIAL, named, isInterface);
        }
    }

    void addCall(ClassWriter type, String name, int opcode, String owner, boolean isInterface) {
        Forge.method(type, ACC_PUBLIC | ACC_STATIC, name, TEXT, code -> {
            if (opcode != INVOKESTATIC) Forge.construct(code, names.get(names.size() - 1));
            code.visitMethodInsn(opcode, owner, "m", TEXT, isInterface);
            code.visitInsn(ARETURN);
        });
    }

    void print(int seed) throws Exception {
        var calls = new java.util.TreeMap<String, java.lang.reflect.Method>();
        for (var method : forge.loadClass(names.get(names.size() - 2).replace('/', '.')).getDeclaredMethods()) calls.put(method.getName(), method);
        calls.remove("m");
        for (var call : calls.values()) {
            Object outcome;
            try {
                outcome = call.invoke(null);
            } catch (java.lang.reflect.InvocationTargetException wrapper) {
                outcome = wrapper.getCause().getClass().getSimpleName();
                if (call.getName().startsWith("interface") && outcome.equals("AbstractMethodError")) outcome = "IncompatibleClassChangeError";
            }
            System.out.println(seed + " " + shape + call.getName() + ": " + outcome);
        }
    }

    public static void main(String[] args) throws Exception {
        int count = args.length == 0 ? 150 : Integer.parseInt(args[0]);
        for (int seed = 0; seed < count; seed++) new RandomHierarchies(seed).print(seed);
    }
}
