package shop;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.stereotype.Service;

@Service
public class Orders {
    public record Placed(String item, int total) {}

    private final Catalogue catalogue;
    private final ApplicationEventPublisher events;
    private final int grossPercent;

    public Orders(Catalogue catalogue, ApplicationEventPublisher events,
            @Value("#{100 + ${shop.tax-percent}}") int grossPercent) {
        this.catalogue = catalogue;
        this.events = events;
        this.grossPercent = grossPercent;
    }

    public int place(String item, int count) {
        int total = catalogue.priceOf(item) * count * grossPercent / 100;
        events.publishEvent(new Placed(item, total));
        return total;
    }
}
