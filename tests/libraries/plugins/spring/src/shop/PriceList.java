package shop;

import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.stereotype.Repository;

@Repository
public class PriceList implements Catalogue {
    private static final Map<String, Integer> PRICES = Map.of("tea", 250, "cup", 900);
    private final AtomicInteger lookups = new AtomicInteger();

    @Override
    @Cacheable(cacheNames = "prices", key = "#p0.toUpperCase()")
    public int priceOf(String item) {
        lookups.incrementAndGet();
        if (!PRICES.containsKey(item)) throw new IllegalArgumentException("we sell no " + item);
        return PRICES.get(item);
    }

    @Override
    public int lookups() {
        return lookups.get();
    }
}
