package collector;

import jarhost.spi.Plugin;
import jarhost.spi.Request;
import jarhost.spi.Response;

/** Collects garbage, and answers with the bytes of heap that are left. */
public class Collector implements Plugin {
    @Override
    public Response handle(Request request) {
        System.gc();
        System.runFinalization();
        System.gc();
        return Response.text(Long.toString(Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory()));
    }
}
