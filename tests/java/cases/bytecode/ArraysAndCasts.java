package bytecode;

import static support.Show.*;

import java.io.Serializable;
import java.lang.reflect.Array;

public class ArraysAndCasts {
    interface Shape {}
    static class Circle implements Shape {}

    public static void main(String[] args) {
        int minusOne = args.length - 1;
        show("index", () -> (new long[2])[minusOne + 3]);
        show("load", () -> (new long[2])[minusOne]);
        run("store", () -> (new byte[2])[2] = 1);
        show("negative", () -> new int[minusOne]);
        show("negative inner", () -> new int[0][minusOne]);
        show("too long", () -> new long[Integer.MAX_VALUE]);
        show("partial", () -> new String[2][1][]);
        run("covariant", () -> ((Object[]) new String[1])[0] = 1);
        show("cast", () -> (String) (Object) new Circle());
        show("cast in the JDK", () -> (Integer[]) (Object) "text");
        show("clone", () -> new char[] {'a', 'b'}.clone());

        Object[] samples = {null, "s", new Circle(), new int[0], new int[0][], new Circle[0], new Shape[0][], new Object[0]};
        for (Object o : samples) {
            print("instanceof", new boolean[] {o instanceof Shape, o instanceof Shape[], o instanceof Object[],
                o instanceof Object[][], o instanceof Cloneable, o instanceof Serializable[], o instanceof int[]});
        }

        int[] numbers = {1, 2, 3, 4, 5};
        System.arraycopy(numbers, 0, numbers, 1, 4);
        System.arraycopy(numbers, 2, numbers, 1, 3);
        print("overlap", numbers);
        String[] strings = new String[3];
        kind("copy stops at a misfit", () -> System.arraycopy(new Object[] {"a", 2, "c"}, 0, strings, 0, 3));
        print("copied so far", strings);
        run("copy across types", () -> System.arraycopy(numbers, 0, new long[5], 0, 1));
        run("copy past the end", () -> System.arraycopy(numbers, 3, numbers, 0, 3));
        kind("copy overflowing", () -> System.arraycopy(numbers, 1, numbers, 1, Integer.MAX_VALUE));
        kind("copy from no array", () -> System.arraycopy("s", 0, numbers, 0, 0));

        show("reflective", () -> Array.newInstance(short.class, 2, 2));
        show("widened", () -> Array.getDouble(numbers, 1));
        kind("narrowed", () -> Array.getByte(numbers, 1));
        kind("boxed misfit", () -> Array.set(numbers, 0, 1L));
        kind("void", () -> Array.newInstance(void.class, 1));
        kind("256 dimensions", () -> Array.newInstance(int.class, new int[256]));
    }
}
