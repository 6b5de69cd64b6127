package plugins;

import com.sun.net.httpserver.HttpServer;
import driver.Shared;
import java.lang.ref.Cleaner;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URL;
import java.net.http.HttpClient;
import java.nio.channels.AsynchronousChannelGroup;
import java.nio.file.FileSystems;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

public final class Threads {
    static volatile Object sink;

    static Thread startStubborn(Callable<?> step) {
        Thread thread = new Thread(() -> {
            while (true) {
                try {
                    step.call();
                } catch (Throwable ignored) {
                    Shared.handlerRan = true;
                }
            }
        });
        thread.start();
        return thread;
    }

    public static final class Spinner implements Callable<Object> {
        public Object call() {
            return startStubborn(() -> sink).getName();
        }
    }

    public static final class Sleeper implements Callable<Object> {
        public Object call() {
            startStubborn(() -> {
                Thread.sleep(Long.MAX_VALUE);
                return null;
            });
            startStubborn(() -> {
                synchronized (this) {
                    wait();
                }
                return null;
            });
            return null;
        }
    }

    public static final class Pools implements Callable<Object> {
        public Object call() throws Exception {
            Executors.newFixedThreadPool(2).submit(() -> 1).get();
            Executors.newCachedThreadPool().submit(() -> 1).get();
            return Executors.newScheduledThreadPool(2).scheduleAtFixedRate(() -> sink = "", 0, 1, TimeUnit.MILLISECONDS);
        }
    }

    public static final class ForkJoin implements Callable<Object> {
        public Object call() throws Exception {
            return new ForkJoinPool(3).submit(() -> IntStream.range(0, 1000).parallel().sum()).get();
        }
    }

    public static final class Ticker implements Callable<Object> {
        public Object call() {
            new Timer().schedule(new TimerTask() {
                public void run() {
                    sink = this;
                }
            }, 0, 1);
            return null;
        }
    }

    public static final class Respawner implements Callable<Object> {
        public Object call() {
            new Thread(this::call).start();
            return null;
        }
    }

    public static final class Server implements Callable<Object> {
        public Object call() throws Exception {
            HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
            server.start();
            startStubborn(new ServerSocket(0, 1, InetAddress.getLoopbackAddress())::accept);
            return null;
        }
    }

    public static final class Client implements Callable<Object> {
        public Object call() throws Exception {
            ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
            URL url = new URL("http", silent.getInetAddress().getHostAddress(), silent.getLocalPort(), "/");
            startStubborn(url::openStream);
            Socket accepted = silent.accept();
            sink = List.of(accepted, HttpClient.newHttpClient());
            return accepted.getInputStream().read();
        }
    }

    public static final class Services implements Callable<Object> {
        public Object call() throws Exception {
            sink = List.of(Cleaner.create(), FileSystems.getDefault().newWatchService(),
                    AsynchronousChannelGroup.withFixedThreadPool(2, Thread::new));
            return null;
        }
    }

    public static final class FirstUser implements Callable<Object> {
        public Object call() throws Exception {
            new CompletableFuture<>().completeOnTimeout(1, 1, TimeUnit.MILLISECONDS).get();
            Shared.LazyPool.POOL.submit(() -> 1).get();
            new ProcessBuilder("true").start().waitFor();
            return IntStream.range(0, 1000).parallel().map(i -> i + 1).sum();
        }
    }

    public static final class Allocator implements Callable<Object> {
        public Object call() throws Exception {
            Thread thread = new Thread(() -> IntStream.range(0, 10_000).forEach(i -> sink = new byte[1000]));
            thread.start();
            thread.join();
            return null;
        }
    }
}
