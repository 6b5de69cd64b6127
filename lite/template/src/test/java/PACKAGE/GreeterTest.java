package @PACKAGE@;

import static org.junit.jupiter.api.Assertions.assertEquals;

import jarhost.spi.Context;
import jarhost.spi.Request;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GreeterTest {
    @Test
    void greetsAsConfigured(@TempDir Path data) {
        Greeter greeter = new Greeter();
        greeter.start(Context.of("@NAME@", Map.of("greeting", "Hi"), data));

        assertEquals("Hi, Ada!", greeter.handle(Request.of("GET", "/?name=Ada")).text());
        assertEquals(404, greeter.handle(Request.of("GET", "/elsewhere")).status());
    }
}
