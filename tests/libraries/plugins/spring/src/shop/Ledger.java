package shop;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

@Component
public class Ledger {
    private final AtomicInteger takings = new AtomicInteger();
    private final CountDownLatch ticks = new CountDownLatch(3);

    @EventListener(condition = "#p0.total() > 0")
    public void book(Orders.Placed order) {
        takings.addAndGet(order.total());
    }

    @Async
    public CompletableFuture<String> summary() {
        String pool = Thread.currentThread().getName().replaceAll("-\\d+", "");
        return CompletableFuture.completedFuture(takings + " taken, says " + pool);
    }

    @Scheduled(fixedDelay = 10)
    public void tick() {
        ticks.countDown();
    }

    public String awaitTicks() throws InterruptedException {
        ticks.await();
        return "ticked";
    }
}
