package jarhost.host;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Objects;

/** System.out and System.err. The host works out which plugin is writing; the common calls take no Java lock. */
final class Output extends PrintStream {
    private final boolean error;

    private Output(boolean error) {
        super(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8);
        this.error = error;
    }

    @Override
    public void print(String text) {
        writeText(error, text == null ? "null" : text, false);
    }

    @Override
    public void println(String text) {
        writeText(error, text == null ? "null" : text, true);
    }

    @Override
    public void println(Object value) {
        println(String.valueOf(value));
    }

    @Override
    public void println() {
        writeText(error, "", true);
    }

    @Override
    public void write(int b) {
        writeBytes(error, new byte[] {(byte) b}, 0, 1);
    }

    /** Everything that PrintStream formats by itself arrives here. */
    @Override
    public void write(byte[] bytes, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        writeBytes(error, bytes, offset, length);
    }

    /** One plugin must not silence the others. */
    @Override
    public void close() {}

    /** Logs for the plugin that is running; severity is on System.Logger's scale. */
    static native void log(String plugin, String source, int severity, String text);

    /** The number of the load whose code is running, or 0. */
    static native long runningPlugin();

    private static native void writeText(boolean error, String text, boolean endsLine);

    private static native void writeBytes(boolean error, byte[] bytes, int offset, int length);
}
