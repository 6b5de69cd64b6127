package shop;

import jarhost.spi.Context;
import jarhost.spi.Plugin;
import jarhost.spi.Request;
import jarhost.spi.Response;
import org.springframework.aop.support.AopUtils;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** A Spring context that is found by scanning. After {@code /neglect}, {@code stop} leaves it running. */
public class ShopPlugin implements Plugin {
    private AnnotationConfigApplicationContext spring;
    private volatile boolean neglected;

    @Override
    public void start(Context context) {
        spring = new AnnotationConfigApplicationContext("shop");
    }

    @Override
    public Response handle(Request request) throws Exception {
        Orders orders = spring.getBean(Orders.class);
        Catalogue catalogue = spring.getBean(Catalogue.class);
        Ledger ledger = spring.getBean(Ledger.class);
        return switch (request.path()) {
            case "/order" -> Response.text("total " + orders.place(request.query("item").orElseThrow(),
                    Integer.parseInt(request.query("count").orElseThrow())));
            case "/books" -> Response.text(ledger.summary().get() + ", " + catalogue.lookups() + " lookups, "
                    + spring.getBean(Audit.class).calls() + " audited");
            case "/proxies" -> Response.text(AopUtils.isCglibProxy(orders) + " " + AopUtils.isJdkDynamicProxy(catalogue));
            case "/ticks" -> Response.text(ledger.awaitTicks());
            case "/neglect" -> {
                neglected = true;
                yield Response.status(204);
            }
            default -> Response.status(404);
        };
    }

    @Override
    public void stop() {
        if (!neglected) spring.close();
    }
}
