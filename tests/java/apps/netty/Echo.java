import io.netty.bootstrap.*;
import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.*;
import io.netty.handler.codec.LineBasedFrameDecoder;
import io.netty.handler.codec.compression.*;
import io.netty.handler.codec.string.*;
import java.net.InetAddress;
import java.util.concurrent.*;
import java.util.function.BiConsumer;

public class Echo {
    static ChannelInitializer<Channel> lines(BiConsumer<Channel, String> action) {
        return new ChannelInitializer<>() {
            @Override protected void initChannel(Channel channel) {
                channel.pipeline().addLast(new JdkZlibEncoder(), new JdkZlibDecoder(), new LineBasedFrameDecoder(999), new StringDecoder(), new StringEncoder(),
                    new SimpleChannelInboundHandler<String>() {
                        @Override protected void channelRead0(ChannelHandlerContext context, String line) { action.accept(channel, line); }
                    });
            }
        };
    }

    public static void main(String[] args) throws Exception {
        EventLoopGroup group = new NioEventLoopGroup(2);
        Channel server = new ServerBootstrap().group(group).channel(NioServerSocketChannel.class)
            .childHandler(lines((channel, line) -> channel.writeAndFlush(line.hashCode() + "\n"))).bind(InetAddress.getLoopbackAddress(), 0).sync().channel();
        BlockingQueue<String> replies = new LinkedBlockingQueue<>();
        Channel client = new Bootstrap().group(group).channel(NioSocketChannel.class).handler(lines((channel, line) -> replies.add(line)))
            .connect(server.localAddress()).sync().channel();
        for (int i = 0; i < 20_000; i++) client.writeAndFlush("message " + i + "\n");
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum = sum * 3 + Integer.parseInt(replies.take());
        System.out.println(sum);
        group.shutdownGracefully(0, 1, TimeUnit.SECONDS).sync();
    }
}
