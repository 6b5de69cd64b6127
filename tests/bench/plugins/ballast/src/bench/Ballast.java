package bench;

import com.demo.spi.BootSpi;
import java.util.HashMap;
import java.util.Map;

/** A neighbour with a large live heap, which a full collection has to walk. */
public final class Ballast implements BootSpi {
    private static final Map<Integer, Integer> ENTRIES = new HashMap<>();

    @Override
    public void load() {
        for (int i = 0; i < 4_000_000; i++) {
            ENTRIES.put(i, -i);
        }
    }
}
