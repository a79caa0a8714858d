import java.io.*;
import org.apache.catalina.startup.Tomcat;

/** Prints its port, and then redeploys the application that each line of its input names. */
public class Server {
    public static void main(String[] args) throws Exception {
        Tomcat tomcat = Host.withApps(args);
        tomcat.start();
        System.out.println(tomcat.getConnector().getLocalPort());
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = orders.readLine()) != null; ) {
            String path = line;
            // Threads must come and go too.
            Thread deployer = new Thread(() -> {
                Host.undeploy(tomcat, path);
                Host.deploy(tomcat, path, args[path.equals("/red") ? 0 : 1]);
            });
            deployer.start();
            deployer.join();
            System.out.println(path);
        }
        tomcat.stop();
        tomcat.destroy();
    }
}
