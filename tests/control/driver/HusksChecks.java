package driver;

import static driver.Main.check;
import static driver.Main.thrownBy;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.function.Supplier;

final class HusksChecks {
    public static void aHuskIsAnObjectOfItsSurvivingSupertypes() throws Exception {
        Plugin plugin = new Plugin();
        Shared.Base husk = (Shared.Base) plugin.call("Husks$Subclass");
        for (int i = 0; i < 50_000; i++) check(greetingOf(husk).equals("plugin"), "the override runs");
        Field field = husk.getClass().getField("own");
        WeakReference<Object> own = new WeakReference<>(field.get(husk));
        WeakReference<Object> toHusk = new WeakReference<>(husk);
        plugin.unload();

        check(greetingOf(husk).equals("base"), "an override falls back to the supertype's code");
        husk.act();
        ((Runnable) husk).run();
        thrownBy(IllegalStateException.class, husk::count);
        thrownBy(IllegalStateException.class, ((Supplier<?>) husk)::get);
        check(husk.hashCode() == System.identityHashCode(husk) && !husk.equals("x"), "identity is Object's");
        check(husk.toString().startsWith("plugins.Husks$Subclass@"), "toString is Object's");
        check(husk.inherited.equals("inherited"), "inherited fields stay");
        check(own.refersTo(null) && field.get(husk) == null, "its own references are cut");
        check(toHusk.refersTo(null), "weak references to it are cleared");
    }

    private static String greetingOf(Shared.Base base) {
        return base.greet();
    }

    public static void oldHandlesAndTracesAreHarmless() throws Exception {
        Plugin plugin = new Plugin();
        Object husk = plugin.call("Husks$Subclass");
        Method method = husk.getClass().getMethod("greet");
        for (int i = 0; i < 30; i++) method.invoke(husk);
        MethodHandle handle = MethodHandles.publicLookup().unreflect(husk.getClass().getMethod("twice", int.class));
        Exception thrown = (Exception) plugin.call("Husks$Trace");
        plugin.unload();

        thrownBy(Exception.class, () -> method.invoke(husk));
        thrownBy(IllegalStateException.class, () -> {
            try {
                return handle.invoke(1);
            } catch (RuntimeException e) {
                throw e;
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        });
        check(thrown.getStackTrace()[0].getClassName().equals("plugins.Husks$Trace"), "a trace still names the class");
        check(husk.getClass().getDeclaredMethods().length == 0, "the class has no members");
        thrownBy(LinkageError.class, () -> husk.getClass().getClassLoader().loadClass("plugins.Calls"));
    }

    public static void onlyWhatIsHeldRemains() throws Exception {
        Plugin plugin = new Plugin();
        Object husk = plugin.call("Husks$Subclass");
        plugin.call("Husks$Trace");
        plugin.call("Husks$Dynamic");
        check(plugin.account().classes() >= 5, "the plugin has classes");
        plugin.unload();
        Main.eventually(() -> plugin.account().classes() == 1, "only the husk's class is left");
        check(plugin.account().liveBytes() < 8192 && plugin.account().metadataBytes() < 1024, "the residue is small");
        check(husk instanceof Runnable, "the husk is still there");
        husk = null;
        Main.eventually(() -> plugin.account().loaders() == 0, "nothing is left");
    }
}
