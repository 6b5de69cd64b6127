package bench;

import com.demo.spi.BootSpi;
import com.google.gson.Gson;
import java.util.List;

/** Takes an object through Gson and back. */
public final class Orders implements BootSpi {
    private static final class Order {
        String customer = "Ada";
        List<String> items = List.of("tea", "cake");
        double total = 7.5;
    }

    @Override
    public void load() {
        Gson gson = new Gson();
        Order order = new Order();
        order.total = 9.25;
        if (gson.fromJson(gson.toJson(order), Order.class).total != order.total) {
            throw new IllegalStateException("the order changed on the way");
        }
    }
}
