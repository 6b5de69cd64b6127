// options: -Xmx32m
// stress: no
package gc;

import static support.Show.*;

import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;

public class Exhaustion {
    static void fill(int size) {
        List<byte[]> hoard = new ArrayList<>();
        while (true) hoard.add(new byte[size]);
    }

    public static void main(String[] args) throws Exception {
        SoftReference<Object> early = new SoftReference<>(new Object());
        run("one huge array", () -> fill(1 << 30));
        print("cleared for that too", early.get() == null);
        SoftReference<byte[]> cache = new SoftReference<>(new byte[1 << 20]);
        for (int size : new int[] {100_000, 200, 100_000}) kind("filled with " + size, () -> fill(size));
        print("soft references went first", cache.get() == null);
        start(() -> kind("on another thread", () -> fill(5000))).join();
        List<SoftReference<byte[]>> caches = new ArrayList<>();
        for (int i = 0; i < 200; i++) caches.add(new SoftReference<>(new byte[500_000]));
        print("still alive", new byte[8 << 20].length);
    }
}
