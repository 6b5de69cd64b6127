package @PACKAGE@;

import jarhost.spi.Context;
import jarhost.spi.Plugin;
import jarhost.spi.Request;
import jarhost.spi.Response;

/** Served at /p/@NAME@/. If you rename it, change META-INF/services/jarhost.spi.Plugin too. */
public final class Greeter implements Plugin {
    private String greeting;

    @Override
    public void start(Context context) {
        greeting = context.setting("greeting", "Hello");
        context.logger().log(System.Logger.Level.INFO, "greeting with {0}", greeting);
    }

    /** Called from many threads at once. */
    @Override
    public Response handle(Request request) {
        if (!request.path().equals("/")) {
            return Response.status(404);
        }
        return Response.text(greeting + ", " + request.query("name").orElse("world") + "!");
    }
}
