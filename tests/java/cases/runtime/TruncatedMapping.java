package runtime;

import static java.nio.file.StandardOpenOption.*;
import static support.Show.*;

import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.function.Consumer;

public class TruncatedMapping {
    static final int SIZE = 1 << 16;
    static long sum;

    public static void main(String[] args) throws Exception {
        useAfterCut("read", buffer -> sum += buffer.getLong(SIZE / 2));
        useAfterCut("write", buffer -> buffer.putShort(SIZE / 2, (short) 7));
        useAfterCut("copy", buffer -> buffer.get(SIZE / 2, new byte[500]));
    }

    static void useAfterCut(String label, Consumer<ByteBuffer> access) throws Exception {
        try (var file = FileChannel.open(Files.createTempFile("mapped", null), READ, WRITE, DELETE_ON_CLOSE)) {
            ByteBuffer buffer = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
            for (int i = 0; i < 20_000; i++) access.accept(buffer);
            file.truncate(0);
            // The error may come a little after the access.
            kind(label, () -> {
                access.accept(buffer);
                Thread.sleep(1);
            });
        }
    }
}
