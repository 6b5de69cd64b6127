package peers;

import java.net.URLClassLoader;
import java.nio.file.Path;
import org.pf4j.DefaultPluginDescriptor;
import org.pf4j.JarPluginManager;
import org.pf4j.Plugin;
import org.pf4j.PluginDescriptor;
import org.pf4j.PluginDescriptorFinder;
import org.pf4j.PluginManager;
import org.pf4j.PluginWrapper;

/** Leaves loaders and the life cycle to PF4J. The jars are those of the other hosts, so a file's name describes it. */
final class Pf4jPlugins extends Plugins {
    private final PluginManager manager = new JarPluginManager(Path.of(".")) {
        @Override
        protected PluginDescriptorFinder createPluginDescriptorFinder() {
            return new PluginDescriptorFinder() {
                @Override
                public boolean isApplicable(Path jar) {
                    return true;
                }

                @Override
                public PluginDescriptor find(Path jar) {
                    return new DefaultPluginDescriptor(jar.toString(), "", Plugin.class.getName(), "1.0.0", "*", "", "");
                }
            };
        }
    };

    @Override
    synchronized URLClassLoader open(Path jar) {
        String id = manager.loadPlugin(jar);
        manager.startPlugin(id);
        return (URLClassLoader) manager.getPluginClassLoader(id);
    }

    @Override
    synchronized void close(URLClassLoader loader) {
        for (PluginWrapper plugin : manager.getPlugins()) {
            if (plugin.getPluginClassLoader() == loader) {
                manager.unloadPlugin(plugin.getPluginId());
            }
        }
    }
}
