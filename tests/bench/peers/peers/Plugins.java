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
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;

/** The plugin host that a Java developer would write: a URLClassLoader for each jar, and a collection to unload it. */
final class Plugins {
    private record Loaded(URLClassLoader loader, List<Constructor<? extends BootSpi>> providers, Plugin handler) {}

    private static final byte[] EXECUTED = bytes("execute successfully");
    private static final Map<String, Loaded> LOADED = new ConcurrentHashMap<>();

    private Plugins() {}

    static byte[] serve(String method, String path, UnaryOperator<String> parameters, byte[] body) throws Exception {
        switch (path) {
            case "/execute":
                execute(LOADED.get(parameters.apply("pluginName")));
                return EXECUTED;
            case "/loadFromRoot":
                load(parameters.apply("jarName"));
                return bytes("jar load successfully");
            case "/unload":
                unload(parameters.apply("pluginName"));
                return bytes("uninstall successfully");
            default:
                int end = path.indexOf('/', "/p/".length());
                Request request = Request.of(method, path.substring(end)).withBody(body);
                return LOADED.get(path.substring("/p/".length(), end)).handler().handle(request).body();
        }
    }

    private static void load(String name) throws IOException, NoSuchMethodException {
        URLClassLoader loader = new URLClassLoader(new URL[] {Path.of(name + ".jar").toUri().toURL()});
        List<Constructor<? extends BootSpi>> providers = new ArrayList<>();
        for (ServiceLoader.Provider<BootSpi> provider : ServiceLoader.load(BootSpi.class, loader).stream().toList()) {
            providers.add(provider.type().getConstructor());
        }
        LOADED.put(name, new Loaded(loader, providers, ServiceLoader.load(Plugin.class, loader).findFirst().orElse(null)));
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

    private static void unload(String name) throws IOException {
        WeakReference<ClassLoader> loader = drop(name);
        System.gc();
        // HotSpot holds a class for as long as it is compiling one of its methods.
        for (int retry = 0; !loader.refersTo(null); retry++) {
            if (retry == 200) {
                throw new IllegalStateException(name + " is still held");
            }
            LockSupport.parkNanos(1_000_000);
            System.gc();
        }
    }

    private static WeakReference<ClassLoader> drop(String name) throws IOException {
        try (URLClassLoader loader = LOADED.remove(name).loader()) {
            return new WeakReference<>(loader);
        }
    }

    private static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
