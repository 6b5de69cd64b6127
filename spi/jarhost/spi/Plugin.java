package jarhost.spi;

/**
 * A long-lived plugin that answers the requests under {@code /p/NAME/}.
 *
 * <p>Name one public implementation, with a public constructor that takes no arguments, in
 * {@code META-INF/services/jarhost.spi.Plugin}. The host makes one instance for each version that it loads.
 */
@FunctionalInterface
public interface Plugin {
    /** Runs once, before any request. If it throws, the version is refused and the one before keeps serving. */
    default void start(Context context) throws Exception {}

    /** Answers one request; many threads call it at once. An exception becomes a 500 reply. */
    Response handle(Request request) throws Exception;

    /** Runs once, after the last request has ended. */
    default void stop() throws Exception {}
}
