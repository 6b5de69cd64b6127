package loading;

import static support.Show.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.ref.WeakReference;
import java.util.function.Supplier;
import support.Forge;

public class HiddenClasses {
    private static String secret = "secret";

    static class Template implements Supplier<Object> {
        @Override public Object get() {
            try {
                return secret + " " + MethodHandles.classData(MethodHandles.lookup(), "_", String.class) + " "
                    + (Template.class == getClass()) + " " + new Throwable().getStackTrace()[0].getClassName();
            } catch (IllegalAccessException failure) {
                throw new AssertionError(failure);
            }
        }
    }

    static Class<?> define(Lookup.ClassOption... options) throws Exception {
        return MethodHandles.lookup().defineHiddenClassWithClassData(Forge.bytesOf(Template.class), "data", true, options).lookupClass();
    }

    static Object use(Class<?> type) throws Exception { return ((Supplier<?>) type.getDeclaredConstructor().newInstance()).get(); }

    public static void main(String[] args) throws Exception {
        Class<?> mate = define(Lookup.ClassOption.NESTMATE);
        print("shape", mate.isHidden() + " " + mate.getName().replaceAll("0x\\p{XDigit}+", "N") + " " + mate.getNestHost() + " " + mate.getCanonicalName());
        print("array", mate.arrayType().getName().replaceAll("0x\\p{XDigit}+", "N"));
        print("nestmate", use(mate));
        kind("outsider", () -> use(define()));
        kind("by name", () -> Class.forName(mate.getName()));
        WeakReference<Class<?>> strong = new WeakReference<>(define(Lookup.ClassOption.STRONG));
        WeakReference<Class<?>> weak = new WeakReference<>(define());
        print("a weak one goes before its loader", collectUntil(() -> weak.refersTo(null)));
        print("a strong one stays", !strong.refersTo(null));
    }
}
