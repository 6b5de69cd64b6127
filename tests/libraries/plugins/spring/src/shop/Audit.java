package shop;

import java.util.concurrent.atomic.AtomicInteger;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.springframework.jmx.export.annotation.ManagedOperation;
import org.springframework.jmx.export.annotation.ManagedResource;
import org.springframework.stereotype.Component;

@Aspect
@Component
@ManagedResource("shop:name=audit")
public class Audit {
    private final AtomicInteger calls = new AtomicInteger();

    @Around("execution(* shop.Orders.place(..))")
    public Object count(ProceedingJoinPoint call) throws Throwable {
        calls.incrementAndGet();
        return call.proceed();
    }

    @ManagedOperation
    public int calls() {
        return calls.get();
    }
}
