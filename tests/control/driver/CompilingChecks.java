package driver;

import static driver.Main.check;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntUnaryOperator;

final class CompilingChecks {
    private static final int CYCLES = 60 * Integer.getInteger("stress", 1);
    private static final int CALLS = 20;

    private static final AtomicInteger revocations = new AtomicInteger();

    private record Victim(IntUnaryOperator operator, int cycle) {}

    private static int drive(IntUnaryOperator operator) {
        int sum = 0;
        for (int i = 0; i < CALLS; i++) sum += operator.applyAsInt(i);
        return sum;
    }

    /** A call gives the right answer or fails, and fails only if its plugin's time has come. */
    private static void use(Victim victim, int expected) {
        try {
            check(drive(victim.operator()) == expected, "a call that returns is right");
        } catch (IllegalStateException | LinkageError | InternalError stopped) {
            check(victim.cycle() < revocations.get(), "only a revoked plugin fails, not with " + stopped);
        }
    }

    /** Each plugin is revoked at another stage: interpreted, queued, being compiled, or inlined into lasting code. */
    public static void revocationIsSafeAtEveryStageOfCompilation() throws Exception {
        Victim neighbour = new Victim((IntUnaryOperator) new Plugin().call("Compiling$Hot"), Integer.MAX_VALUE);
        int expected = drive(neighbour.operator());
        AtomicReference<Victim> current = new AtomicReference<>(neighbour);
        List<CompletableFuture<?>> users = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            users.add(CompletableFuture.runAsync(() -> {
                for (Victim victim; (victim = current.get()) != null; Thread.yield()) {
                    use(victim, expected);
                    use(neighbour, expected);
                }
            }, task -> new Thread(task).start()));
        }
        for (int cycle = 0; cycle < CYCLES; cycle++) {
            Plugin plugin = new Plugin();
            Victim victim = new Victim((IntUnaryOperator) plugin.call("Compiling$Hot"), cycle);
            current.set(victim);
            for (int i = 0; i < 1 << cycle % 9; i++) use(victim, expected);
            revocations.incrementAndGet();
            check(plugin.revoke(120_000).complete(), "the revocation is complete");
            Main.thrownBy(IllegalStateException.class, () -> drive(victim.operator()));
            plugin.release();
            if (cycle % 8 == 0) System.gc();
        }
        current.set(null);
        for (CompletableFuture<?> user : users) user.get();
    }
}
