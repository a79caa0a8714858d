import helpers.Rounds;
import jakarta.servlet.http.*;
import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.net.*;

public class Requests {
    public static class Table extends HttpServlet {
        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            int n = Integer.parseInt(request.getParameter("n"));
            response.setContentType("text/html; charset=UTF-8");
            PrintWriter page = response.getWriter();
            for (int row = 0; row < 40 + n % 200; row++) page.print("<tr><td>Größe " + row + "</td><td>" + row * n + "</td></tr>\n");
        }
    }

    public static void main(String[] args) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(new File("").getAbsolutePath());
        Connector plain = connector(tomcat), secure = connector(tomcat);
        SSLHostConfig host = new SSLHostConfig();
        SSLHostConfigCertificate certificate = new SSLHostConfigCertificate(host, SSLHostConfigCertificate.Type.RSA);
        certificate.setCertificateKeystoreFile(System.getProperty("javax.net.ssl.trustStore"));
        host.addCertificate(certificate);
        secure.addSslHostConfig(host);
        secure.setProperty("SSLEnabled", "true");
        Tomcat.addServlet(tomcat.addContext("", null), "table", new Table()).addMapping("/table");
        tomcat.start();
        ExecutorService pool = Executors.newFixedThreadPool(2);
        Rounds.time(24, round -> {
            Future<Long> http = pool.submit(() -> client("http://127.0.0.1:" + plain.getLocalPort()));
            Future<Long> https = pool.submit(() -> client("https://127.0.0.1:" + secure.getLocalPort()));
            return http.get() + https.get();
        });
        pool.shutdown();
        tomcat.stop();
        tomcat.destroy();
    }

    static Connector connector(Tomcat tomcat) {
        Connector connector = new Connector();
        connector.setPort(0);
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty("maxKeepAliveRequests", "1000");
        tomcat.getService().addConnector(connector);
        return connector;
    }

    static long client(String site) throws IOException {
        long sum = 0;
        for (int n = 0; n < 3000; n++) {
            try (InputStream page = URI.create(site + "/table?n=" + n).toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
                sum = sum * 31 + Arrays.hashCode(page.readAllBytes());
            }
        }
        return sum;
    }
}
