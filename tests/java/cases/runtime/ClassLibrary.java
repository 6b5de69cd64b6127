package runtime;

import static support.Show.*;

import java.io.*;
import java.math.BigInteger;
import java.net.*;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.security.*;
import java.time.*;
import java.util.*;
import java.util.zip.*;

/** The parts of the class library that lean on the JDK's native libraries, or on the VM. */
public class ClassLibrary {
    @SuppressWarnings("removal")
    public static void main(String[] args) throws Exception {
        Path file = Files.createTempFile("class-library", ".gz");
        try (Writer out = new OutputStreamWriter(new GZIPOutputStream(Files.newOutputStream(file)), "UTF-16")) { out.write("text ".repeat(1000)); }
        try (InputStream in = new GZIPInputStream(new FileInputStream(file.toFile())); FileChannel channel = FileChannel.open(file)) {
            print("zip", in.readAllBytes().length);
            print("mapped", channel.map(FileChannel.MapMode.READ_ONLY, 0, 2).getShort());
        }
        Files.delete(file);
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
             Socket client = new Socket(server.getInetAddress(), server.getLocalPort()); Socket accepted = server.accept()) {
            client.getOutputStream().write(42);
            print("socket", accepted.getInputStream().read());
        }
        print("digest", HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(new byte[100])));
        print("big numbers", BigInteger.valueOf(3).modPow(BigInteger.ONE.shiftLeft(200), BigInteger.TEN.pow(60).add(BigInteger.ONE)));
        print("time", Instant.EPOCH.atZone(ZoneId.of("Europe/Paris")) + String.format(Locale.ROOT, " %,.2f", 12345.678));
        print("interning", new String("literal").intern() == "literal");
        print("privileged", AccessController.doPrivileged((PrivilegedAction<Object>) () -> AccessController.getContext() != null));
        print("code source", ClassLibrary.class.getProtectionDomain().getCodeSource().getLocation().getProtocol());
        print("package", Package.getPackages().length > 0 && String.class.getPackage().getName().equals("java.lang"));
    }
}
