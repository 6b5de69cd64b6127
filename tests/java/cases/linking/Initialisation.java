package linking;

import static support.Show.*;

import java.util.concurrent.CountDownLatch;

/** The triggers and the protocol of JVMS §5.5. */
public class Initialisation {
    static int note(String name) { print("initialising", name); return 1; }

    interface Plain { int P = note("Plain"); }
    interface WithDefault { int D = note("WithDefault"); default void m() {} }
    static class Parent { static int inherited = note("Parent"); }
    static class Child extends Parent implements Plain, WithDefault {
        static final String CONSTANT = "constant";
        static int own = note("Child");
    }
    static class ByName { static int n = note("ByName"); }
    static class Broken { static int n = 1 / (note("Broken") - 1); }
    static class BrokenChild extends Broken {}
    static class Fatal { static { if (note("Fatal") == 1) throw new AssertionError("as is"); } }
    static class Ping { static int n = Pong.n + 1; }
    static class Pong { static int n = Ping.n + 10; }

    static final CountDownLatch started = new CountDownLatch(1);
    static class Slow {
        static int n;
        static int read() { return n; }
        static {
            read();
            started.countDown();
            run("sleep", () -> Thread.sleep(100));
            n = 42;
        }
    }

    public static void main(String[] args) throws Exception {
        print("no triggers", Child.CONSTANT + new Child[1].length + Child.class.getName() + ((Object) args instanceof Child));
        print("inherited field", Child.inherited);
        print("new", new Child() != null);
        print("interface field", Child.P);
        Class<?> byName = Class.forName("linking.Initialisation$ByName", false, Initialisation.class.getClassLoader());
        var field = byName.getDeclaredField("n");
        print("reflection", field.getName());
        print("reflective read", field.get(null));
        show("failure", () -> Broken.n);
        show("second use", () -> Broken.n);
        show("subclass", BrokenChild::new);
        show("error", Fatal::new);
        print("cycle", Ping.n + " " + Pong.n);
        Thread first = start(Slow::read);
        started.await();
        print("another thread waits", Slow.read());
        first.join();
    }
}
