package plugins;

import driver.Shared;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.lang.ref.WeakReference;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.AsynchronousServerSocketChannel;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.ZipFile;

public final class Resources {
    public static final class Everything implements Callable<Object> {
        public Object call() throws Exception {
            Path home = Path.of(System.getProperty("java.home"));
            File file = home.resolve("lib/jrt-fs.jar").toFile();
            InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
            ServerSocket server = new ServerSocket(0, 1, anyPort.getAddress());
            ServerSocketChannel.open().bind(anyPort); // Dropped at once, and no cleaner would close it.
            return List.of(new FileInputStream(file), new FileOutputStream("/dev/null"), new RandomAccessFile(file, "r"),
                    new FileOutputStream(FileDescriptor.out), new ZipFile(file), FileChannel.open(file.toPath()),
                    AsynchronousFileChannel.open(file.toPath()), Files.newInputStream(file.toPath()), Files.list(home),
                    FileSystems.getDefault().newWatchService(), FileSystems.newFileSystem(file.toPath()), Selector.open(),
                    Pipe.open(), server,
                    new Socket(anyPort.getAddress(), server.getLocalPort()), server.accept(), new DatagramSocket(anyPort),
                    AsynchronousServerSocketChannel.open().bind(anyPort));
        }
    }

    public static final class LibraryUser implements Callable<Object> {
        public Object call() throws Exception {
            Shared.log();
            return List.of(Shared.open(), Shared.workers().submit(Thread::currentThread).get());
        }
    }

    public static final class ChildReader implements Callable<Object> {
        public Object call() throws Exception {
            Process child = new ProcessBuilder("sleep", "600").start();
            Threads.startStubborn(child.getInputStream()::read);
            return child;
        }
    }

    /** Blocks on a stream that is not its own, as a reader of standard input does. */
    public record BorrowedReader(InputStream stream) implements Callable<Object> {
        public BorrowedReader() {
            this(Shared.input);
        }

        public Object call() {
            return Threads.startStubborn(stream::read).getName();
        }
    }

    public static final class NativeLibrary implements Callable<Object> {
        private static native int keep(Object object);

        public Object call() {
            System.loadLibrary("plugin_library");
            Object kept = new byte[100];
            if (keep(kept) != 1) throw new AssertionError("the library kept its state");
            return new WeakReference<>(kept);
        }
    }

    public static final class StuckInNativeCode implements Callable<Object> {
        private static native void awaitFile(String path);

        public Object call() {
            System.loadLibrary("plugin_library");
            Path signal = Path.of("signal-" + ProcessHandle.current().pid());
            Thread thread = new Thread(() -> awaitFile(signal.toString()));
            thread.start();
            for (int seen = 0; seen < 20; ) {
                StackTraceElement[] stack = thread.getStackTrace();
                seen = stack.length > 0 && stack[0].getMethodName().equals("awaitFile") ? seen + 1 : 0;
                LockSupport.parkNanos(5_000_000);
            }
            return signal;
        }
    }
}
