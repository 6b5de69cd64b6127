package jarhost.spi;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.NoSuchElementException;

/** What the host gives a plugin when it starts. A change of configuration starts a new instance. */
public final class Context {
    private final String name;
    private final Map<String, String> config;
    private final String dataFolder;
    private final System.Logger logger;

    private Context(String name, Map<String, String> config, String dataFolder, System.Logger logger) {
        this.name = name;
        this.config = Map.copyOf(config);
        this.dataFolder = dataFolder;
        this.logger = logger;
    }

    /** Makes a context for a test. */
    public static Context of(String name, Map<String, String> config, Path dataFolder) {
        return new Context(name, config, dataFolder.toString(), System.getLogger(name));
    }

    /** The name that the plugin is installed under. */
    public String name() {
        return name;
    }

    /** All settings; the map cannot be changed. */
    public Map<String, String> config() {
        return config;
    }

    /** A setting that the plugin cannot do without. */
    public String setting(String key) {
        String value = config.get(key);
        if (value == null) {
            throw new NoSuchElementException("the setting '" + key + "' is not set");
        }
        return value;
    }

    /** A setting, or {@code fallback} if it is not set. */
    public String setting(String key, String fallback) {
        return config.getOrDefault(key, fallback);
    }

    /** Writes to the plugin's log. */
    public System.Logger logger() {
        return logger;
    }

    /** A folder of the plugin's own, which outlives swaps, unloads and restarts. */
    public Path dataFolder() {
        try {
            return Files.createDirectories(Path.of(dataFolder));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
