package jarhost.host;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.logging.LogManager;

/** Made by LogManager when something first uses java.util.logging, so a host without such a plugin never loads it. */
public final class LoggingSetup {
    /** Sends records to the log of the plugin that made them. */
    public LoggingSetup() throws IOException {
        defineHandler();
        String config = "handlers=jarhost.host.LoggingHandler\n.level=INFO\n";
        LogManager.getLogManager().readConfiguration(new ByteArrayInputStream(config.getBytes(StandardCharsets.UTF_8)));
    }

    private static native void defineHandler();
}
