package jarhost.host;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The map behind the system properties. It remembers which plugin stored each value that is not a string. */
@SuppressWarnings("serial")
final class PropertyTable extends ConcurrentHashMap<Object, Object> {
    private final Map<String, Long> storedBy = new ConcurrentHashMap<>();

    private PropertyTable(Map<Object, Object> properties) {
        super.putAll(properties);
    }

    @Override
    public Object put(Object key, Object value) {
        return super.put(key, credit(key, value));
    }

    @Override
    public void putAll(Map<?, ?> entries) {
        for (Map.Entry<?, ?> entry : entries.entrySet()) {
            put(entry.getKey(), entry.getValue());
        }
    }

    @Override
    public Object putIfAbsent(Object key, Object value) {
        return super.putIfAbsent(key, containsKey(key) ? value : credit(key, value));
    }

    @Override
    public Object computeIfAbsent(Object key, Function<? super Object, ?> function) {
        return containsKey(key) ? get(key) : credit(key, super.computeIfAbsent(key, function));
    }

    @Override
    public Object compute(Object key, BiFunction<? super Object, ? super Object, ?> function) {
        return credit(key, super.compute(key, function));
    }

    @Override
    public Object merge(Object key, Object value, BiFunction<? super Object, ? super Object, ?> function) {
        return credit(key, super.merge(key, value, function));
    }

    @Override
    public Object remove(Object key) {
        storedBy.remove(key);
        return super.remove(key);
    }

    private Object credit(Object key, Object value) {
        if (value == null || value instanceof String) {
            storedBy.remove(key);
        } else if (key instanceof String name) {
            storedBy.put(name, Output.runningPlugin());
        }
        return value;
    }

    /** Removes what the plugin stored, and returns as many of the names as a report has use for. */
    List<String> takeBack(long plugin, int mostNames) {
        List<String> names = new ArrayList<>();
        for (Map.Entry<String, Long> entry : storedBy.entrySet()) {
            if (entry.getValue() == plugin && remove(entry.getKey()) != null && names.size() < mostNames) {
                names.add(entry.getKey());
            }
        }
        return names;
    }
}
