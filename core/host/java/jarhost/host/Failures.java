package jarhost.host;

import java.io.PrintWriter;
import java.io.StringWriter;

/** Puts exceptions into words. */
final class Failures {
    private static final int MAX_CAUSES = 8;

    private Failures() {}

    /** The type and message of the exception, then of each cause, one to a line. */
    static String describe(Throwable thrown) {
        StringBuilder text = new StringBuilder(thrown.toString());
        Throwable cause = thrown.getCause();
        for (int i = 0; cause != null && i < MAX_CAUSES; i++, cause = cause.getCause()) {
            text.append("\ncaused by ").append(cause);
        }
        return text.toString();
    }

    static String withTrace(String message, Throwable thrown) {
        if (thrown == null) {
            return message;
        }
        StringWriter text = new StringWriter().append(message).append(": ");
        thrown.printStackTrace(new PrintWriter(text));
        return text.toString();
    }
}
