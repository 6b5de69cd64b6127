package support;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** A loader of classes that javac would refuse to write, assembled with the JDK's own copy of ASM. */
public class Forge extends ClassLoader implements Opcodes {
    public static final String OBJECT = "java/lang/Object";
    private final Map<String, byte[]> files = new HashMap<>();

    public Forge() { this(Forge.class.getClassLoader()); }

    public Forge(ClassLoader parent) { super("forge", parent); }

    public static byte[] bytesOf(Class<?> type) throws IOException {
        try (InputStream in = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            return in.readAllBytes();
        }
    }

    public static byte[] assemble(int version, int flags, String name, String parent, Consumer<ClassWriter> members,
                                  String... interfaces) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(version, flags, name, null, parent, interfaces);
        if ((flags & ACC_INTERFACE) == 0) {
            method(writer, ACC_PUBLIC, "<init>", "()V", code -> {
                code.visitVarInsn(ALOAD, 0);
                code.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
                code.visitInsn(RETURN);
            });
        }
        members.accept(writer);
        return writer.toByteArray();
    }

    public static void method(ClassWriter writer, int flags, String name, String type, Consumer<MethodVisitor> body) {
        MethodVisitor code = writer.visitMethod(flags, name, type, null, null);
        body.accept(code);
        code.visitMaxs(0, 0);
    }

    /** Adds {@code String name()}, which returns the text. */
    public static void textMethod(ClassWriter writer, int flags, String name, String text) {
        method(writer, flags, name, "()Ljava/lang/String;", code -> {
            code.visitLdcInsn(text);
            code.visitInsn(ARETURN);
        });
    }

    public static void construct(MethodVisitor code, String type) {
        code.visitTypeInsn(NEW, type);
        code.visitInsn(DUP);
        code.visitMethodInsn(INVOKESPECIAL, type, "<init>", "()V", false);
    }

    public Forge add(String name, byte[] bytes) {
        files.put(name.replace('/', '.'), bytes);
        return this;
    }

    public Forge add(int flags, String name, String parent, Consumer<ClassWriter> members, String... interfaces) {
        return add(name, assemble(V17, flags, name, parent, members, interfaces));
    }

    public Forge addInterface(String name, Consumer<ClassWriter> members, String... parents) {
        return add(ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT, name, OBJECT, members, parents);
    }

    public Class<?> define(String name, byte[] bytes) { return defineClass(name, bytes, 0, bytes.length); }

    /** Runs the code as the body of a static method of a new class, and gives the reference that it leaves. */
    public Object evaluate(int version, Consumer<MethodVisitor> body) throws Throwable {
        String name = "Evaluated" + files.size();
        add(name, assemble(version, ACC_PUBLIC, name, OBJECT, writer ->
            method(writer, ACC_PUBLIC | ACC_STATIC, "run", "()Ljava/lang/Object;", body.andThen(code -> code.visitInsn(ARETURN)))));
        try {
            return loadClass(name).getMethod("run").invoke(null);
        } catch (java.lang.reflect.InvocationTargetException wrapper) {
            throw wrapper.getCause();
        }
    }

    /** Its own classes come before its parent's. */
    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> known = findLoadedClass(name);
        if (known != null) return known;
        return files.containsKey(name) ? define(name, files.get(name)) : super.loadClass(name, resolve);
    }
}
