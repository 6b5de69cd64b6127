package jarhost.host;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;

/**
 * The shell of a plugin's loader; core/host/loading serves its natives. A "root" is one place on the plugin's search
 * path. It is a URLClassLoader because libraries test for one, but that class's own search path stays empty.
 */
final class PluginLoader extends URLClassLoader {
    static {
        registerAsParallelCapable();
    }

    private final long id;
    private final boolean childFirst;
    private final ProtectionDomain[] domains;
    /** For each root that is signed, its entries' signers. */
    private final Map<?, ?>[] signers;
    /** What the plugin left in the thread locals of each host thread. Kept here so that it goes with the plugin. */
    private final Object[] threadLocals;
    /** Classes come in runs from one package, which need be checked only once. */
    private String lastJoinedPackage;
    private int lastJoinedRoot;

    private PluginLoader(long id, String name, boolean childFirst, int roots, int hostThreads) {
        super(name, new URL[0], PluginLoader.class.getClassLoader());
        this.id = id;
        this.childFirst = childFirst;
        domains = new ProtectionDomain[roots];
        signers = new Map<?, ?>[roots];
        threadLocals = new Object[hostThreads];
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (name.startsWith("java.") || name.startsWith("jarhost.spi.") || name.equals("com.demo.spi.BootSpi")) {
            return Class.forName(name, false, getParent());
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> found = findLoadedClass(name);
            if (found == null && childFirst) {
                found = defineOwn(name);
            }
            if (found == null) {
                found = findInParent(name);
            }
            return found != null ? found : findClass(name);
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        Class<?> found = defineOwn(name);
        if (found == null) {
            throw new ClassNotFoundException(name);
        }
        return found;
    }

    @Override
    public URL getResource(String name) {
        URL own = childFirst ? findResource(name) : null;
        return own != null ? own : super.getResource(name);
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        if (!childFirst) {
            return super.getResources(name);
        }
        List<URL> all = urls(resourceUrls(id, name, true));
        all.addAll(Collections.list(getParent().getResources(name)));
        return Collections.enumeration(all);
    }

    @Override
    public InputStream getResourceAsStream(String name) {
        byte[] bytes = childFirst || getParent().getResource(name) == null ? readSmallResource(id, name) : null;
        return bytes != null ? new ByteArrayInputStream(bytes) : super.getResourceAsStream(name);
    }

    @Override
    public URL findResource(String name) {
        String[] found = resourceUrls(id, name, false);
        return found.length == 0 ? null : url(found[0]);
    }

    @Override
    public Enumeration<URL> findResources(String name) {
        return Collections.enumeration(urls(resourceUrls(id, name, true)));
    }

    @Override
    public URL[] getURLs() {
        URL[] urls = new URL[domains.length];
        for (int root = 0; root < urls.length; root++) {
            urls[root] = url(rootUrl(id, root));
        }
        return urls;
    }

    @Override
    protected String findLibrary(String name) {
        return copyLibrary(id, System.mapLibraryName(name), System.getProperty("java.library.path", ""));
    }

    @Override
    public String toString() {
        return "PluginLoader[" + getName() + "#" + id + "]";
    }

    private void checkSignatures(int root, String file) throws IOException {
        signers[root] = Signatures.verify(file);
    }

    private Class<?> defineOwn(String name) {
        int[] root = new int[1];
        byte[] bytes = readClass(id, name, root);
        if (bytes == null) {
            return null;
        }
        ProtectionDomain domain = domain(root[0], name);
        int dot = name.lastIndexOf('.');
        if (dot > 0) {
            joinPackage(name.substring(0, dot), root[0], domain.getCodeSource().getLocation());
        }
        return defineClass(name, bytes, 0, bytes.length, domain);
    }

    /** A domain names no loader: every thread that the plugin causes keeps its domains, and would keep the loader. */
    private ProtectionDomain domain(int root, String className) {
        ProtectionDomain domain = domains[root];
        if (domain == null) {
            domain = new ProtectionDomain(new CodeSource(url(rootUrl(id, root)), (CodeSigner[]) null), null);
            domains[root] = domain;
        }
        if (signers[root] == null) {
            return domain;
        }
        CodeSigner[] signedBy = (CodeSigner[]) signers[root].get(classEntry(id, className));
        return new ProtectionDomain(new CodeSource(domain.getCodeSource().getLocation(), signedBy), null);
    }

    private void joinPackage(String name, int root, URL location) {
        synchronized (domains) {
            if (root == lastJoinedRoot && name.equals(lastJoinedPackage)) {
                return;
            }
            Package known = getDefinedPackage(name);
            if (known != null && known.isSealed()) {
                if (!known.isSealed(location)) {
                    throw new SecurityException("sealing violation: package " + name + " is sealed");
                }
                return;
            }
            String[] about = packageAttributes(id, root, name);
            boolean sealed = "true".equalsIgnoreCase(about[6]);
            if (known == null) {
                definePackage(name, about[0], about[1], about[2], about[3], about[4], about[5],
                        sealed ? location : null);
            } else if (sealed) {
                throw new SecurityException("sealing violation: package " + name + " is already loaded unsealed");
            }
            lastJoinedPackage = name;
            lastJoinedRoot = root;
        }
    }

    private static List<URL> urls(String[] specs) {
        List<URL> urls = new ArrayList<>(specs.length);
        for (String spec : specs) {
            urls.add(url(spec));
        }
        return urls;
    }

    private static URL url(String spec) {
        try {
            return new URL(spec);
        } catch (MalformedURLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Asks the host's loader without the cost of an exception for each of the plugin's own classes. */
    private static native Class<?> findInParent(String name);

    private static native byte[] readClass(long id, String name, int[] root);

    private static native String classEntry(long id, String name);

    /** Null if there is no such resource, or if it had better be streamed. */
    private static native byte[] readSmallResource(long id, String name);

    private static native String[] resourceUrls(long id, String name, boolean all);

    private static native String rootUrl(long id, int root);

    /** The six attributes that definePackage takes, then Sealed. */
    private static native String[] packageAttributes(long id, int root, String name);

    private static native String copyLibrary(long id, String fileName, String searchPath);
}
