package jarhost.host;

import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.SimpleFormatter;

/** The root logger's handler. All plugins share it, so it heeds no level or filter that one of them gives it. */
public final class LoggingHandler extends Handler {
    private final Formatter messages = new SimpleFormatter();

    @Override
    public void publish(LogRecord record) {
        if (record != null) {
            String text = record.getLoggerName() + ": " + messages.formatMessage(record);
            Output.log(null, "jul", record.getLevel().intValue(), Failures.withTrace(text, record.getThrown()));
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
