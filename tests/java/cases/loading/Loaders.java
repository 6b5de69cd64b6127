package loading;

import static support.Show.*;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import jdk.internal.org.objectweb.asm.Opcodes;
import support.Forge;

public class Loaders implements Opcodes {
    public static class Token {}
    public static class Source { public static Token make() { return new Token(); } }

    /** Both threads must be inside it at once, or the barrier never opens. */
    static class Parallel extends ClassLoader {
        static { registerAsParallelCapable(); }
        final CyclicBarrier both = new CyclicBarrier(2);

        @Override protected Class<?> findClass(String name) {
            try {
                both.await();
            } catch (Exception failure) {
                throw new AssertionError(failure);
            }
            byte[] bytes = Forge.assemble(V17, ACC_PUBLIC, name, Forge.OBJECT, type -> {});
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    public static void main(String[] args) throws Exception {
        for (Class<?> type : List.of(String.class, int[].class, java.sql.Date.class, Loaders.class, Loaders[][].class)) {
            print(type.getName(), type.getClassLoader() == null ? "boot" : type.getClassLoader().getName());
        }
        for (String name : List.of("[I", "[[Ljava.lang.String;", "java/lang/String", "[Labsent.Type;", "[V", "int", "", "[Ljava.lang.String")) {
            show("forName " + name, () -> Class.forName(name));
        }

        java.lang.reflect.Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (proxy, method, arguments) -> null);
        print("a null among the packages", java.util.Arrays.asList(Package.getPackages()).contains(null));

        List<String> asked = new ArrayList<>();
        ClassLoader recorder = new ClassLoader() {
            @Override public Class<?> loadClass(String name) throws ClassNotFoundException {
                asked.add(name);
                return name.equals("Liar") ? String.class : super.loadClass(name);
            }
        };
        for (int i = 0; i < 2; i++) Class.forName("[Ljava.util.BitSet;", false, recorder);
        print("asked once", asked);
        kind("another class than asked for", () -> Class.forName("Liar", false, recorder));

        Forge own = new Forge().add(Token.class.getName(), Forge.bytesOf(Token.class));
        print("one name, two classes", own.loadClass(Token.class.getName()) != Token.class);
        Source.make();
        kind("loader constraint", () -> own.evaluate(V17, code ->
            code.visitMethodInsn(INVOKESTATIC, "loading/Loaders$Source", "make", "()Lloading/Loaders$Token;", false)));
        Forge later = new Forge().add(Token.class.getName(), Forge.bytesOf(Token.class));
        kind("constraint recorded", () -> later.evaluate(V17, code ->
            code.visitMethodInsn(INVOKESTATIC, "loading/Loaders$Source", "make", "()Lloading/Loaders$Token;", false)));
        kind("and broken later", () -> later.loadClass(Token.class.getName()));

        Parallel parallel = new Parallel();
        Set<String> loaded = ConcurrentHashMap.newKeySet();
        Thread other = start(() -> loaded.add(Class.forName("One", true, parallel).getName()));
        loaded.add(Class.forName("Two", true, parallel).getName());
        other.join();
        print("in parallel", loaded.size());
    }
}
