package peers;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.web.embedded.EmbeddedWebServerFactoryCustomizerAutoConfiguration;
import org.springframework.boot.autoconfigure.web.servlet.DispatcherServletAutoConfiguration;
import org.springframework.boot.autoconfigure.web.servlet.ServletWebServerFactoryAutoConfiguration;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Spring Boot with PF4J, and only the auto-configuration that it needs. The argument is the port. */
@SpringBootConfiguration(proxyBeanMethods = false)
@ImportAutoConfiguration({
    ServletWebServerFactoryAutoConfiguration.class,
    EmbeddedWebServerFactoryCustomizerAutoConfiguration.class,
    DispatcherServletAutoConfiguration.class
})
@RestController
public class SpringHost {
    private final Plugins plugins = new Pf4jPlugins();

    public static void main(String[] arguments) {
        SpringApplication application = new SpringApplication(SpringHost.class);
        application.setDefaultProperties(Map.of(
                "server.address", "127.0.0.1",
                "server.port", arguments[0],
                "server.shutdown", "immediate",
                "server.tomcat.max-keep-alive-requests", -1,
                "spring.main.banner-mode", "off",
                "spring.main.lazy-initialization", true,
                "spring.mvc.publish-request-handled-events", false,
                "logging.level.root", "warn"));
        application.run();
    }

    @RequestMapping({"/execute", "/loadFromRoot", "/unload", "/plugins", "/p/**"})
    void serve(HttpServletRequest request, HttpServletResponse response) throws Exception {
        byte[] body = request.getInputStream().readNBytes(Math.max(0, request.getContentLength()));
        body = plugins.serve(request.getMethod(), request.getServletPath(), request::getParameter, body);
        response.setContentType("text/plain");
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }
}
