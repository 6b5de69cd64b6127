// exit: 143
package runtime;

import static support.Show.*;

import java.util.concurrent.CountDownLatch;
import sun.misc.Signal;

/** Child processes, signals, and the shutdown that SIGTERM starts. */
public class Processes {
    public static void main(String[] args) throws Exception {
        ProcessBuilder builder = new ProcessBuilder("sh", "-c", "read line; echo $line $WORD; exit 3");
        builder.environment().put("WORD", "world");
        Process child = builder.start();
        try (var input = child.outputWriter()) { input.write("hello\n"); }
        print("child", child.inputReader().readLine() + " " + child.waitFor());
        Process sleeper = new ProcessBuilder("sleep", "100").start();
        sleeper.destroy();
        print("destroyed", sleeper.waitFor());
        kind("absent", () -> new ProcessBuilder("/absent/program").start());

        CountDownLatch handled = new CountDownLatch(1);
        Signal.handle(new Signal("USR1"), signal -> { print("signal", signal); handled.countDown(); });
        Signal.raise(new Signal("USR1"));
        handled.await();
        kind("unknown signal", () -> new Signal("ABSENT"));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> print("hook", "ran")));
        Signal.raise(new Signal("TERM"));
        Thread.sleep(Long.MAX_VALUE);
    }
}
