// arguments: /usr/share/java/h2.jar /usr/share/java/rhino.jar
// stress: no
package linking;

import static support.Show.*;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Collections;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** Every class of some real jars is parsed, verified and linked; those with absent dependencies fail alike. */
public class RealLibraries {
    public static void main(String[] args) throws Exception {
        for (String path : args) {
            int linked = 0;
            URL[] urls = {new File(path).toURI().toURL()};
            try (JarFile jar = new JarFile(path); URLClassLoader loader = new URLClassLoader(urls, ClassLoader.getPlatformClassLoader())) {
                for (JarEntry entry : Collections.list(jar.entries())) {
                    String name = entry.getName();
                    if (!name.endsWith(".class") || name.contains("-")) continue;
                    try {
                        loader.loadClass(name.substring(0, name.length() - 6).replace('/', '.')).getDeclaredConstructors();
                        linked++;
                    } catch (LinkageError failure) {
                        print(name, failure.getClass());
                    }
                }
            }
            print(path, linked);
        }
    }
}
