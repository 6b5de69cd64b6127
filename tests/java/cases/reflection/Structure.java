package reflection;

import static support.Show.*;

import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;

/** What reflection tells about classes and their members. */
public class Structure {
    @Retention(RetentionPolicy.RUNTIME) @Inherited
    @interface Tag { String value() default "none"; }
    @Retention(RetentionPolicy.RUNTIME)
    @interface Rich { long[] numbers(); Class<?> type(); Colour colour(); double real(); Tag nested(); }
    @Retention(RetentionPolicy.RUNTIME) @Target(ElementType.TYPE_USE)
    @interface Use {}

    enum Colour { RED { }, GREEN }
    sealed interface Shape permits Square, Blob {}
    record Square(@Tag("side") int side, List<@Use String> names) implements Shape {}
    @Tag
    protected abstract static non-sealed class Blob<T extends Comparable<T>> extends @Use Object implements Shape {
        @Rich(numbers = {1, 1L << 40}, type = int[].class, colour = Colour.RED, real = 0.5, nested = @Tag)
        protected transient volatile Map<T, ? super T[]> field;
        @SuppressWarnings("unchecked")
        abstract <E extends Exception> @Use T method(int a, @Tag("b") T... b) throws E, java.io.IOException;
    }
    class Inner extends Blob<String> {
        @Override <E extends Exception> String method(int a, String... b) { return null; }
    }

    static List<String> sorted(Object[] items) { return Arrays.stream(items).map(String::valueOf).sorted().toList(); }

    public static void main(String[] args) throws Exception {
        class Local {}
        Class<?>[] types = {Structure.class, Tag.class, Colour.class, Colour.RED.getClass(), Shape.class, Square.class, Blob.class,
            Inner.class, Local.class, new Object() {}.getClass(), Blob[][].class, int.class, void.class, long[].class};
        for (Class<?> type : types) {
            print(type.getName(), new Object[] {type.toGenericString(), type.getModifiers(), type.getSimpleName(), type.getCanonicalName(),
                type.getGenericSuperclass(), type.getInterfaces(), type.getDeclaringClass(), type.getEnclosingMethod(), type.getNestHost(),
                type.getPermittedSubclasses(), type.isRecord(), type.getEnumConstants(), type.getComponentType(), type.getAnnotations(),
                type.getDeclaredFields(), sorted(type.getDeclaredConstructors()), sorted(type.getDeclaredMethods()), sorted(type.getDeclaredClasses())});
        }
        print("nest", sorted(Shape.class.getNestMembers()));
        for (RecordComponent component : Square.class.getRecordComponents()) {
            print("signature is interned", component.getGenericSignature() == "Ljava/util/List<Ljava/lang/String;>;");
            print(component.getName(), new Object[] {component.getAnnotatedType(), component.getAnnotations(), component.getAccessor()});
        }
        print("parameters", Square.class.getDeclaredConstructors()[0].getParameters());
        Field field = Blob.class.getDeclaredField("field");
        Rich rich = field.getAnnotation(Rich.class);
        print(field.toGenericString(), new Object[] {rich.numbers(), rich.type(), rich.colour(), rich.real(), rich.nested()});
        Method method = Blob.class.getDeclaredMethods()[0];
        print(method.toGenericString(), new Object[] {method.getParameterAnnotations(), method.getAnnotatedReturnType(), method.isVarArgs()});
        print("type annotation", Blob.class.getAnnotatedSuperclass());
        print("default", Tag.class.getMethod("value").getDefaultValue());
    }
}
