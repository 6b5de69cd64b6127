package bench;

import com.demo.spi.BootSpi;
import jarhost.spi.Plugin;
import jarhost.spi.Request;
import jarhost.spi.Response;

/** Does next to nothing, so that what is measured is the host. */
public final class Small implements BootSpi, Plugin {
    @Override
    public void load() {}

    @Override
    public Response handle(Request request) {
        return Response.bytes("application/octet-stream", request.body());
    }
}
