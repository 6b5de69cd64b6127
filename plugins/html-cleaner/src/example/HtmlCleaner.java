package example;

import jarhost.spi.Context;
import jarhost.spi.Plugin;
import jarhost.spi.Request;
import jarhost.spi.Response;
import org.jsoup.Jsoup;
import org.jsoup.safety.Safelist;

/**
 * Makes untrusted HTML safe to show, with jsoup. POST it to {@code /} for safe HTML, or to {@code /text} for its text.
 * The setting {@code allow} is {@code basic} (the default), {@code relaxed} or {@code none}.
 */
public class HtmlCleaner implements Plugin {
    private Safelist allowed;

    @Override
    public void start(Context context) {
        String allow = context.setting("allow", "basic");
        allowed = switch (allow) {
            case "basic" -> Safelist.basic();
            case "relaxed" -> Safelist.relaxed();
            case "none" -> Safelist.none();
            default -> throw new IllegalArgumentException("allow must be basic, relaxed or none, not " + allow);
        };
        context.logger().log(System.Logger.Level.INFO, "allowing {0} markup", allow);
    }

    @Override
    public Response handle(Request request) {
        if (!request.method().equals("POST")) {
            return Response.text("POST some HTML to / or /text\n").withStatus(405).withHeader("Allow", "POST");
        }
        return switch (request.path()) {
            case "/" -> Response.html(Jsoup.clean(request.text(), allowed));
            case "/text" -> Response.text(Jsoup.parse(request.text()).text());
            default -> Response.status(404);
        };
    }
}
