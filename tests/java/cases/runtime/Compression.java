package runtime;

import static support.Show.*;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** Single calls of Deflater and Inflater that are longer than the slices in which the VM runs them. */
public class Compression {
    static final int SLICE = 64 << 10;

    static ByteBuffer buffer(boolean direct, int size) {
        return (direct ? ByteBuffer.allocateDirect(size + 3) : ByteBuffer.allocate(size + 3)).position(3).slice();
    }

    static byte[] text(int size) {
        byte[] text = new byte[size];
        new Random(size).nextBytes(text);
        for (int i = 0; i < size; i++) text[i] &= 7;
        return text;
    }

    static String roundTrip(byte[] text, boolean plainIsDirect, boolean packedIsDirect) throws DataFormatException {
        ByteBuffer packed = buffer(packedIsDirect, text.length);
        Deflater deflater = new Deflater(1);
        deflater.setInput(buffer(plainIsDirect, text.length).put(text).flip());
        deflater.finish();
        int packedSize = deflater.deflate(packed);

        ByteBuffer plain = buffer(plainIsDirect, text.length);
        Inflater inflater = new Inflater();
        inflater.setInput(packed.flip());
        return packedSize + " " + deflater.finished() + " " + inflater.inflate(plain) + " " + inflater.finished() + " "
            + plain.flip().equals(ByteBuffer.wrap(text));
    }

    public static void main(String[] args) throws Exception {
        for (int size : new int[] {SLICE, SLICE + 1, 2 * SLICE, 3 * SLICE - 1}) {
            byte[] text = text(size);
            print("size " + size, new Object[] {roundTrip(text, false, false), roundTrip(text, true, false), roundTrip(text, false, true)});
        }

        byte[] text = text(4 * SLICE);
        byte[] packed = new byte[text.length];
        Deflater deflater = new Deflater(1);
        deflater.setInput(text);
        print("output fills first", deflater.deflate(packed, 0, SLICE, Deflater.SYNC_FLUSH) + " " + deflater.needsInput());
        int end = SLICE + deflater.deflate(packed, SLICE, packed.length - SLICE, Deflater.SYNC_FLUSH);
        print("flushed", end + " " + deflater.needsInput());

        packed[end] = -1;  // No block begins so.
        Inflater inflater = new Inflater();
        inflater.setInput(packed);
        byte[] plain = new byte[text.length + 9];
        show("damaged", () -> inflater.inflate(plain));
        print("before the damage", inflater.getBytesRead() + " " + inflater.getBytesWritten() + " " + Arrays.mismatch(plain, text));
    }
}
