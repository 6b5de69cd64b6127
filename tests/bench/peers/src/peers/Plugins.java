package peers;

import com.demo.spi.BootSpi;
import jarhost.spi.Plugin;
import jarhost.spi.Request;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.lang.reflect.Constructor;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;

/**
 * The plugin host that a Java developer would write: a URLClassLoader for each jar, and a collection to unload it.
 *
 * <p>HotSpot must not inline these methods. A running method holds every class that is compiled into it, so a
 * {@code serve} with a plugin's code inside would wait for ever for that plugin to go.
 */
class Plugins {
    private record Loaded(URLClassLoader loader, List<Constructor<? extends BootSpi>> providers, Plugin handler) {}

    private static final byte[] EXECUTED = bytes("execute successfully");

    private final Map<String, Loaded> loaded = new ConcurrentHashMap<>();

    URLClassLoader open(Path jar) throws IOException {
        return new URLClassLoader(new URL[] {jar.toUri().toURL()});
    }

    void close(URLClassLoader loader) throws IOException {
        loader.close();
    }

    final byte[] serve(String method, String path, UnaryOperator<String> parameters, byte[] body) throws Exception {
        switch (path) {
            case "/execute":
                execute(loaded.get(parameters.apply("pluginName")));
                return EXECUTED;
            case "/loadFromRoot":
                load(parameters.apply("jarName"));
                return bytes("jar load successfully");
            case "/unload":
                unload(parameters.apply("pluginName"));
                return bytes("uninstall successfully");
            case "/plugins":
                return bytes(list());
            default:
                return handle(method, path, body);
        }
    }

    private byte[] handle(String method, String path, byte[] body) throws Exception {
        int end = path.indexOf('/', "/p/".length());
        Request request = Request.of(method, path.substring(end)).withBody(body);
        return loaded.get(path.substring("/p/".length(), end)).handler().handle(request).body();
    }

    private String list() {
        StringJoiner all = new StringJoiner(",", "{", "}");
        loaded.forEach((name, plugin) -> all.add("\"" + name + "\":{\"name\":\"" + name + "\",\"url\":\""
                + plugin.loader().getURLs()[0] + "\",\"classLoader\":\"" + plugin.loader() + "\"}"));
        return all.toString();
    }

    private void load(String name) throws IOException, NoSuchMethodException {
        URLClassLoader loader = open(Path.of(name + ".jar"));
        List<Constructor<? extends BootSpi>> providers = new ArrayList<>();
        for (ServiceLoader.Provider<BootSpi> provider : ServiceLoader.load(BootSpi.class, loader).stream().toList()) {
            providers.add(provider.type().getConstructor());
        }
        loaded.put(name, new Loaded(loader, providers, ServiceLoader.load(Plugin.class, loader).findFirst().orElse(null)));
    }

    private static void execute(Loaded plugin) throws ReflectiveOperationException {
        Thread thread = Thread.currentThread();
        ClassLoader previous = thread.getContextClassLoader();
        thread.setContextClassLoader(plugin.loader());
        try {
            for (Constructor<? extends BootSpi> provider : plugin.providers()) {
                provider.newInstance().load();
            }
        } finally {
            thread.setContextClassLoader(previous);
        }
    }

    private void unload(String name) throws IOException {
        WeakReference<ClassLoader> loader = drop(name);
        System.gc();
        // HotSpot holds a class during any compilation that has seen it, and each collection holds up the compiler.
        for (long pause = 1_000_000; !loader.refersTo(null); pause *= 2) {
            if (pause > 10_000_000_000L) {
                throw new IllegalStateException(name + " is still held");
            }
            LockSupport.parkNanos(pause);
            System.gc();
        }
    }

    private WeakReference<ClassLoader> drop(String name) throws IOException {
        URLClassLoader loader = loaded.remove(name).loader();
        close(loader);
        return new WeakReference<>(loader);
    }

    private static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
