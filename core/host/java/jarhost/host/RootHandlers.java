package jarhost.host;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogManager;
import java.util.logging.Logger;

/** The root logger's list of handlers. A plugin that removes the host's handler removes it for itself alone. */
@SuppressWarnings("serial")
final class RootHandlers extends CopyOnWriteArrayList<Handler> implements Runnable {
    private static final long UNCLAIMED = -1;

    private final Handler hostHandler = new LoggingHandler();
    private final Set<Long> hiddenFrom = ConcurrentHashMap.newKeySet();
    /** Only handlers of the JDK's classes: any other shows by its class whose it is. */
    private final Map<Handler, Long> addedBy = new IdentityHashMap<>();

    RootHandlers() {
        super.add(hostHandler);
    }

    @Override
    public synchronized boolean add(Handler handler) {
        if (handler instanceof LoggingHandler) {
            return hiddenFrom.remove(Output.runningPlugin());
        }
        if (handler.getClass().getClassLoader() == null) {
            addedBy.put(handler, isFromConfiguration() ? UNCLAIMED : Output.runningPlugin());
        }
        return super.add(handler);
    }

    @Override
    public boolean remove(Object handler) {
        if (handler instanceof LoggingHandler) {
            return hiddenFrom.add(Output.runningPlugin());
        }
        synchronized (this) {
            addedBy.remove(handler);
        }
        return super.remove(handler);
    }

    /** Logger reads the list by this method alone, to publish as well. */
    @Override
    public <T> T[] toArray(T[] array) {
        if (hiddenFrom.isEmpty() || !hiddenFrom.contains(Output.runningPlugin())) {
            return super.toArray(array);
        }
        List<Handler> visible = new ArrayList<>(this);
        visible.remove(hostHandler);
        return visible.toArray(array);
    }

    /** Runs on the thread that has read a new configuration, whose plugin claims that configuration's handlers. */
    @Override
    public void run() {
        Logger.getLogger("").getHandlers();
        synchronized (this) {
            for (Handler handler : this) {
                addedBy.replace(handler, UNCLAIMED, Output.runningPlugin());
            }
        }
    }

    /** LogManager makes configured handlers on whichever thread logs next, which may be a neighbour's. */
    private static boolean isFromConfiguration() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (frame.getClassName().equals(LogManager.class.getName())) {
                return true;
            }
        }
        return false;
    }

    /** Undoes what the plugin did to this list, and returns the handlers that now need closing. */
    synchronized List<Handler> takeBack(long plugin) {
        hiddenFrom.remove(plugin);
        List<Handler> taken = new ArrayList<>();
        for (Handler handler : this) {
            if (addedBy.getOrDefault(handler, 0L) == plugin && remove(handler)) {
                taken.add(handler);
            }
        }
        return taken;
    }
}
