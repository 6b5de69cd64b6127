package peers;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.epoll.EpollEventLoopGroup;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.concurrent.DefaultEventExecutorGroup;
import io.netty.util.concurrent.EventExecutorGroup;

/** Arguments: "nio" or "epoll"; "pool" or "loop", for where plugins run; and the port. */
public final class NettyHost extends SimpleChannelInboundHandler<FullHttpRequest> {
    private static final Plugins PLUGINS = new Plugins();

    /** A class apart, so that the other transport needs none of this one's classes. */
    private static final class Epoll {
        static void configure(ServerBootstrap server, int loops) {
            server.group(new EpollEventLoopGroup(loops)).channel(EpollServerSocketChannel.class);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
        int cores = Runtime.getRuntime().availableProcessors();
        EventExecutorGroup workers = arguments[1].equals("pool") ? new DefaultEventExecutorGroup(4 * cores) : null;
        int loops = Math.max(1, cores / 2);
        ServerBootstrap server = new ServerBootstrap();
        if (arguments[0].equals("epoll")) {
            Epoll.configure(server, loops);
        } else {
            server.group(new NioEventLoopGroup(loops)).channel(NioServerSocketChannel.class);
        }
        server.childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                        channel.pipeline()
                                .addLast(new HttpServerCodec(), new HttpObjectAggregator(16 << 20))
                                .addLast(workers, new NettyHost());
                    }
                })
                .bind("127.0.0.1", Integer.parseInt(arguments[2]))
                .sync();
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) throws Exception {
        QueryStringDecoder target = new QueryStringDecoder(request.uri());
        byte[] body = PLUGINS.serve(request.method().name(), target.path(), name -> target.parameters().get(name).get(0),
                ByteBufUtil.getBytes(request.content()));
        FullHttpResponse response =
                new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK, Unpooled.wrappedBuffer(body));
        response.headers().set(HttpHeaderNames.CONTENT_TYPE, "text/plain").setInt(HttpHeaderNames.CONTENT_LENGTH, body.length);
        context.writeAndFlush(response, context.voidPromise());
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        cause.printStackTrace();
        context.close();
    }
}
