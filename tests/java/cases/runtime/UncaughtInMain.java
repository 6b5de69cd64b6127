// options: -ea -Dword=value
// arguments: one two
// exit: 1
package runtime;

import static support.Show.*;

public class UncaughtInMain {
    public static void main(String[] args) {
        System.setErr(System.out);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> print("hook", "ran")));
        print("from the command line", System.getProperty("word") + " " + String.join(",", args));
        assert args.length == 0 : "assertions are on";
    }
}
