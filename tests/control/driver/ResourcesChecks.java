package driver;

import static driver.Main.check;

import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

final class ResourcesChecks {
    private static int openDescriptors() {
        return new File("/proc/self/fd").list().length;
    }

    public static void filesAndSocketsAreClosed() throws Exception {
        Plugin first = new Plugin(); // The JDK opens some descriptors of its own at first use.
        first.call("Resources$Everything");
        first.unload();
        int before = openDescriptors();
        Plugin plugin = new Plugin();
        Object held = plugin.call("Resources$Everything");
        check(openDescriptors() > before + 10, "the plugin has descriptors open");
        check(plugin.revoke(120_000).resourcesClosed() >= 10, "the revocation counts what it closed");
        check(openDescriptors() <= before, "they are closed, though held by " + held.getClass());
        check(!System.out.checkError() && new File("/proc/self/fd/1").exists(), "standard output stays open");
    }

    public static void whatASharedLibraryKeepsForItselfStays() throws Exception {
        Plugin plugin = new Plugin();
        List<?> made = (List<?>) plugin.call("Resources$LibraryUser");
        plugin.unload();
        Shared.log().append("still open").flush();
        check(Shared.workers().submit(Thread::currentThread).get() == made.get(1), "the library's worker lives");
        Shared.workers().shutdown();
        Main.thrownBy(IOException.class, () -> {
            ((Writer) made.get(0)).append("opened for the plugin alone").flush();
            return null;
        });
    }

    public static void aChildProcessEnds() throws Exception {
        Plugin plugin = new Plugin();
        Process child = (Process) plugin.call("Resources$ChildReader");
        plugin.unload();
        check(child.waitFor() != 0, "the child was ended");
    }

    public static void aReadOfAnothersStreamIsCancelled() throws Exception {
        Process echo = new ProcessBuilder("cat").start();
        Shared.input = echo.getInputStream();
        Plugin plugin = new Plugin();
        plugin.call("Resources$BorrowedReader");
        Thread.sleep(100);
        plugin.unload();
        echo.getOutputStream().write('x');
        echo.getOutputStream().close();
        check(Shared.input.read() == 'x', "the stream still works");
    }

    public static void aLibraryLoadsAgainAfresh() throws Exception {
        for (int round = 0; round < 3; round++) {
            Plugin plugin = new Plugin();
            WeakReference<?> kept = (WeakReference<?>) plugin.call("Resources$NativeLibrary");
            check(plugin.unload().librariesUnloaded() == 1, "the library is unloaded");
            Main.eventually(() -> kept.refersTo(null), "its global reference is dropped");
        }
    }

    public static void foreignCodeDrains() throws Exception {
        Plugin plugin = new Plugin();
        Path signal = (Path) plugin.call("Resources$StuckInNativeCode");
        check(!plugin.revoke(50).complete(), "the plugin is draining");
        Files.createFile(signal);
        plugin.unload();
        Files.delete(signal);
    }
}
