package jarhost.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** One HTTP request. Nothing is parsed until it is asked for. */
public final class Request {
    private static final int METHOD = 0;
    private static final int PATH = 1;
    private static final int QUERY = 2;
    private static final int FIRST_HEADER = 3;
    private static final byte[] EMPTY = {};

    /** UTF-8 lines, each ended by a newline: method, path, query, then a name and a value for each header. */
    private final byte[] head;
    private final byte[] body;

    private Request(byte[] head, byte[] body) {
        this.head = head;
        this.body = body == null ? EMPTY : body;
    }

    /** Makes a request for a test, as in {@code Request.of("GET", "/orders?state=open")}. */
    public static Request of(String method, String target) {
        String pathAndQuery = target.contains("?") ? target.replaceFirst("\\?", "\n") : target + "\n";
        return new Request((method + "\n" + pathAndQuery + "\n").getBytes(UTF_8), EMPTY);
    }

    /** A copy with one more header. */
    public Request withHeader(String name, String value) {
        return new Request((new String(head, UTF_8) + name + "\n" + value + "\n").getBytes(UTF_8), body);
    }

    /** A copy with this body. */
    public Request withBody(byte[] bytes) {
        return new Request(head, bytes);
    }

    /** A copy with this body, in UTF-8. */
    public Request withBody(String text) {
        return withBody(text.getBytes(UTF_8));
    }

    /** The method, such as {@code GET}. */
    public String method() {
        return line(METHOD);
    }

    /** What follows {@code /p/NAME}, decoded. It always begins with a slash. */
    public String path() {
        return decode(rawPath());
    }

    /** The path as it was sent, in which {@code %2F} still differs from a slash. */
    public String rawPath() {
        return line(PATH);
    }

    /** The query as it was sent, without the question mark. */
    public String rawQuery() {
        return line(QUERY);
    }

    /** The first value of a query parameter. */
    public Optional<String> query(String name) {
        return first(query().get(name));
    }

    /** All query parameters, decoded, in the order sent. */
    public Map<String, List<String>> query() {
        return parameters(rawQuery());
    }

    /** The fields of a body of type {@code application/x-www-form-urlencoded}. */
    public Map<String, List<String>> form() {
        return parameters(text());
    }

    /** The first value of a header; the name's case does not matter. */
    public Optional<String> header(String name) {
        return first(headers().get(name));
    }

    /** All headers, in a map that ignores the case of names. */
    public Map<String, List<String>> headers() {
        Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        String[] lines = new String(head, UTF_8).split("\n", -1);
        for (int i = FIRST_HEADER; i + 1 < lines.length; i += 2) {
            add(headers, lines[i], lines[i + 1]);
        }
        return Collections.unmodifiableMap(headers);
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
        return method() + " " + rawPath();
    }

    private String line(int number) {
        int start = 0;
        for (int end = 0; ; end++) {
            if (head[end] == '\n') {
                if (number-- == 0) {
                    return new String(head, start, end - start, UTF_8);
                }
                start = end + 1;
            }
        }
    }

    private static Map<String, List<String>> parameters(String encoded) {
        Map<String, List<String>> parameters = new LinkedHashMap<>();
        for (String pair : encoded.replace('+', ' ').split("&")) {
            int equals = pair.indexOf('=');
            if (equals >= 0) {
                add(parameters, decode(pair.substring(0, equals)), decode(pair.substring(equals + 1)));
            } else if (!pair.isEmpty()) {
                add(parameters, decode(pair), "");
            }
        }
        return Collections.unmodifiableMap(parameters);
    }

    /** Unlike URLDecoder, and like browsers, keeps a percent sign that starts no escape. */
    private static String decode(String encoded) {
        if (encoded.indexOf('%') < 0) {
            return encoded;
        }
        byte[] bytes = encoded.getBytes(UTF_8);
        ByteArrayOutputStream decoded = new ByteArrayOutputStream(bytes.length);
        for (int i = 0; i < bytes.length; i++) {
            if (bytes[i] == '%' && i + 2 < bytes.length
                    && HexFormat.isHexDigit(bytes[i + 1]) && HexFormat.isHexDigit(bytes[i + 2])) {
                decoded.write(HexFormat.fromHexDigit(bytes[i + 1]) << 4 | HexFormat.fromHexDigit(bytes[i + 2]));
                i += 2;
            } else {
                decoded.write(bytes[i]);
            }
        }
        return decoded.toString(UTF_8);
    }

    private static void add(Map<String, List<String>> map, String key, String value) {
        map.putIfAbsent(key, new ArrayList<>(1));
        map.get(key).add(value);
    }

    private static Optional<String> first(List<String> values) {
        return values == null ? Optional.empty() : Optional.of(values.get(0));
    }
}
