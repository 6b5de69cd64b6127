import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * {@code RunSuite CLASSES RESULTS} runs the JUnit 3, 4 and 5 classes that a file lists. It writes "TEST, tab, RESULT" as
 * each test ends, so a crash loses nothing. Stack traces go to standard error.
 */
public final class RunSuite implements TestExecutionListener {
    private final PrintStream results;
    private final PrintStream traces = System.err;
    private final Map<String, Integer> uses = new HashMap<>();
    private String testClass;

    private RunSuite(PrintStream results) {
        this.results = results;
    }

    public static void main(String[] arguments) throws IOException {
        RunSuite run = new RunSuite(new PrintStream(arguments[1], StandardCharsets.UTF_8));
        Launcher launcher = LauncherFactory.create();
        for (String name : Files.readAllLines(Path.of(arguments[0]))) {
            run.testClass = name;
            run.uses.clear();
            launcher.execute(
                    LauncherDiscoveryRequestBuilder.request().selectors(DiscoverySelectors.selectClass(name)).build(), run);
        }
        System.exit(0); // Some tests leave threads behind.
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        record(test, "skipped");
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        switch (result.getStatus()) {
            case SUCCESSFUL -> {
                if (test.isTest()) record(test, "passed");
            }
            case ABORTED -> record(test, "skipped");
            case FAILED -> {
                Throwable failure = result.getThrowable().orElseThrow();
                traces.println("FAILED " + record(test, "failed with " + failure.getClass().getName()));
                failure.printStackTrace(traces);
            }
        }
    }

    private String record(TestIdentifier test, String result) {
        String name = test.getLegacyReportingName().replaceAll("\\p{Cntrl}", " ");
        int use = uses.merge(name, 1, Integer::sum); // A suite may run one method on many fixtures.
        String id = testClass + " " + name + (use > 1 ? " #" + use : "");
        results.println(id + "\t" + result);
        return id;
    }
}
