package jarhost.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Objects;
import java.util.Optional;

/** One HTTP response. The {@code with} methods return a copy, so a response can be kept and sent many times. */
public final class Response {
    private static final byte[] EMPTY = {};

    private final int status;
    /** A name and a value for each header, each ended by a newline; the host takes them all in one copy. */
    private final String headers;
    private final byte[] body;

    private Response(int status, String headers, byte[] body) {
        this.status = status;
        this.headers = headers;
        this.body = body;
    }

    /** 200, with plain text. */
    public static Response text(String text) {
        return new Response(200, "Content-Type\ntext/plain; charset=utf-8\n", text.getBytes(UTF_8));
    }

    /** 200, with text that is already JSON. */
    public static Response json(String json) {
        return new Response(200, "Content-Type\napplication/json\n", json.getBytes(UTF_8));
    }

    /** 200, with a page. */
    public static Response html(String html) {
        return new Response(200, "Content-Type\ntext/html; charset=utf-8\n", html.getBytes(UTF_8));
    }

    /** 200, with these bytes, which are not copied. */
    public static Response bytes(String contentType, byte[] body) {
        return new Response(200, "Content-Type\n" + checkedValue(contentType) + "\n", Objects.requireNonNull(body));
    }

    /** This status, with no body. */
    public static Response status(int status) {
        return new Response(checkedStatus(status), "", EMPTY);
    }

    /** 303, which sends the client to another place. */
    public static Response redirect(String location) {
        return status(303).withHeader("Location", location);
    }

    /** A copy with this status, from 200 to 599. */
    public Response withStatus(int status) {
        return new Response(checkedStatus(status), headers, body);
    }

    /** A copy in which this is the header's only value. */
    public Response withHeader(String name, String value) {
        StringBuilder others = new StringBuilder();
        String[] lines = headers.split("\n", -1);
        for (int i = 0; i + 1 < lines.length; i += 2) {
            if (!lines[i].equalsIgnoreCase(name)) {
                others.append(lines[i]).append('\n').append(lines[i + 1]).append('\n');
            }
        }
        return new Response(status, others.toString(), body).withAddedHeader(name, value);
    }

    /** A copy with one more value for a header that may repeat, such as {@code Set-Cookie}. */
    public Response withAddedHeader(String name, String value) {
        return new Response(status, headers + checkedName(name) + "\n" + checkedValue(value) + "\n", body);
    }

    /** The status code. */
    public int status() {
        return status;
    }

    /** The first value of a header; the name's case does not matter. */
    public Optional<String> header(String name) {
        String[] lines = headers.split("\n", -1);
        for (int i = 0; i + 1 < lines.length; i += 2) {
            if (lines[i].equalsIgnoreCase(name)) {
                return Optional.of(lines[i + 1]);
            }
        }
        return Optional.empty();
    }

    /** The body itself, not a copy. */
    public byte[] body() {
        return body;
    }

    /** The body, read as UTF-8. */
    public String text() {
        return new String(body, UTF_8);
    }

    @Override
    public String toString() {
        return status + " (" + body.length + " bytes)";
    }

    private static int checkedStatus(int status) {
        if (status < 200 || status > 599) {
            throw new IllegalArgumentException("status " + status + " is not from 200 to 599");
        }
        return status;
    }

    private static String checkedName(String name) {
        boolean valid = !name.isEmpty();
        for (int i = 0; valid && i < name.length(); i++) {
            char c = name.charAt(i);
            valid = c > ' ' && c < 127 && "\"(),/:;<=>?@[\\]{}".indexOf(c) < 0;
        }
        if (!valid) {
            throw new IllegalArgumentException("'" + name + "' is not a header name");
        }
        return name;
    }

    private static String checkedValue(String value) {
        for (int i = 0; i < value.length(); i++) {
            char c = value.charAt(i);
            if (c < ' ' || c == 127) {
                throw new IllegalArgumentException("a header value cannot hold a line break or control character");
            }
        }
        return value;
    }
}
