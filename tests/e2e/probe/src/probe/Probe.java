package probe;

import com.demo.spi.BootSpi;
import jarhost.spi.Context;
import jarhost.spi.Plugin;
import jarhost.spi.Request;
import jarhost.spi.Response;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** Does what a test asks of it. Tests open its gates by making files, which works even if no call gets through. */
public final class Probe implements Plugin, BootSpi {
    private final AtomicInteger waiting = new AtomicInteger();
    private Context context;

    @Override
    public void load() {
        System.out.println("the probe was executed");
    }

    @Override
    public void start(Context context) throws InterruptedException {
        this.context = context;
        await(context.setting("start-gate", "/"));
        if (context.config().containsKey("refuse")) {
            throw new IllegalArgumentException("the probe refuses this setting");
        }
    }

    @Override
    public void stop() {
        System.out.println("the probe was stopped");
    }

    @Override
    public Response handle(Request request) throws InterruptedException {
        String value = request.query("v").orElse("");
        switch (request.path()) {
            case "/echo":
                return Response.bytes("application/octet-stream", request.body());
            case "/header":
                return Response.text(request.header(value).orElse("(none)"));
            case "/setting":
                return Response.text(context.setting(value, "(none)"));
            case "/variable":
                return Response.text(String.valueOf(System.getenv(value)));
            case "/status":
                return Response.text("a body").withStatus(Integer.parseInt(value));
            case "/with-header":
                return Response.text("a body").withHeader(request.query("name").orElseThrow(), value);
            case "/zeros":
                return Response.bytes("application/octet-stream", new byte[Integer.parseInt(value)]);
            case "/page":
                return Response.html(value);
            case "/print":
                System.out.println(value);
                return Response.text("printed");
            case "/throw":
                throw new IllegalStateException(value);
            case "/wait":
                System.out.println("waiting: " + waiting.incrementAndGet());
                await(value);
                return Response.text("let through");
            case "/stick":
                new Semaphore(0).acquireUninterruptibly();
                return Response.text("came loose");
            case "/leak":
                System.getProperties().put("probe.leak", new AtomicReference<>(this));
                return Response.text("leaked");
            default:
                return Response.text(request.method() + " " + request.path() + " " + request.rawQuery());
        }
    }

    private static void await(String file) throws InterruptedException {
        while (!Files.exists(Path.of(file))) {
            Thread.sleep(100);
        }
    }
}
