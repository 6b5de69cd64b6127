package jarhost.host;

import java.text.MessageFormat;
import java.util.ResourceBundle;

/** The logger in a plugin's context. */
final class ContextLogger implements System.Logger {
    private final String plugin;

    private ContextLogger(String plugin) {
        this.plugin = plugin;
    }

    @Override
    public String getName() {
        return plugin;
    }

    @Override
    public boolean isLoggable(Level level) {
        return level != Level.OFF && level.getSeverity() >= Level.DEBUG.getSeverity();
    }

    @Override
    public void log(Level level, ResourceBundle bundle, String message, Throwable thrown) {
        if (isLoggable(level)) {
            Output.log(plugin, "logger", level.getSeverity(), Failures.withTrace(localized(bundle, message), thrown));
        }
    }

    @Override
    public void log(Level level, ResourceBundle bundle, String format, Object... arguments) {
        if (isLoggable(level)) {
            String text = localized(bundle, format);
            boolean plain = arguments == null || arguments.length == 0;
            Output.log(plugin, "logger", level.getSeverity(), plain ? text : MessageFormat.format(text, arguments));
        }
    }

    private static String localized(ResourceBundle bundle, String key) {
        return bundle != null && key != null && bundle.containsKey(key) ? bundle.getString(key) : String.valueOf(key);
    }
}
