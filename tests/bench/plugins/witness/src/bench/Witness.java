package bench;

import com.demo.spi.BootSpi;
import jarhost.spi.Plugin;
import jarhost.spi.Request;
import jarhost.spi.Response;
import java.lang.ref.WeakReference;

/** Tells on any host when a loader is collected. One load of this jar offers its loader, and another watches it. */
public final class Witness implements BootSpi, Plugin {
    private static final String KEY = "bench.offered";

    private volatile WeakReference<?> watched;

    @Override
    public void load() {
        System.getProperties().put(KEY, new WeakReference<>(Witness.class.getClassLoader()));
    }

    @Override
    public Response handle(Request request) {
        if (System.getProperties().remove(KEY) instanceof WeakReference<?> offered) {
            watched = offered;
        }
        if (request.path().equals("/collect")) {
            System.gc();
        }
        return Response.text(watched.refersTo(null) ? "collected" : "held");
    }
}
