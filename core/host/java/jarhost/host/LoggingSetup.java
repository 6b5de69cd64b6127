package jarhost.host;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.logging.LogManager;

/** Made by LogManager when something first uses java.util.logging, so a host without such a plugin never loads it. */
public final class LoggingSetup {
    /** LogManager.readConfiguration() makes this class again. */
    private static volatile boolean installed;

    /** Sends records to the log of the plugin that made them. */
    public LoggingSetup() throws IOException {
        defineHandlers();
        LogManager manager = LogManager.getLogManager();
        String config = "handlers=jarhost.host.LoggingHandler\n.level=INFO\n";
        manager.readConfiguration(new ByteArrayInputStream(config.getBytes(StandardCharsets.UTF_8)));
        if (!installed) {
            installed = true;
            RootHandlers handlers = new RootHandlers();
            giveToRoot(manager, handlers);
            manager.addConfigurationListener(handlers);
        }
    }

    private static native void defineHandlers();

    private static native void giveToRoot(LogManager manager, Object handlers);
}
