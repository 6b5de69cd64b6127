package bench;

import jarhost.spi.Plugin;
import jarhost.spi.Request;
import jarhost.spi.Response;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** A neighbour with a large live heap, which a full collection has to walk. Each call adds a map. */
public final class Ballast implements Plugin {
    private final List<Map<Integer, ?>> maps = new ArrayList<>();

    @Override
    public Response handle(Request request) {
        if (request.path().equals("/numbers")) {
            add(4_000_000, key -> -key);
        } else {
            add(200_000, key -> new byte[420]); // With keys, nodes and table, about 100 MB.
        }
        return Response.text("added");
    }

    private synchronized void add(int entries, IntFunction<?> value) {
        Map<Integer, Object> map = new HashMap<>();
        for (int key = 0; key < entries; key++) {
            map.put(key, value.apply(key));
        }
        maps.add(map);
    }
}
