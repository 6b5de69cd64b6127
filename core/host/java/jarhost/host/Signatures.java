package jarhost.host;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.CodeSigner;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** Has the JDK verify a signed jar, so that its rules and its algorithm policy apply. */
final class Signatures {
    private Signatures() {}

    /** Returns the signers of each signed entry; throws SecurityException if any was altered. */
    static Map<String, CodeSigner[]> verify(String file) throws IOException {
        Map<String, CodeSigner[]> signers = new HashMap<>();
        try (JarFile jar = new JarFile(file, true)) {
            for (JarEntry entry : Collections.list(jar.entries())) {
                try (InputStream in = jar.getInputStream(entry)) {
                    in.transferTo(OutputStream.nullOutputStream());
                }
                signers.put(entry.getName(), entry.getCodeSigners());
            }
        }
        return signers;
    }
}
