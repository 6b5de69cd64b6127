package peers;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.modeler.Registry;

/** The argument is the port. */
public final class TomcatHost extends HttpServlet {
    private static final long serialVersionUID = 1;
    private static final Plugins PLUGINS = new Plugins();

    public static void main(String[] arguments) throws LifecycleException {
        Registry.disableRegistry();
        Tomcat tomcat = new Tomcat();
        tomcat.setSilent(true);
        tomcat.setPort(Integer.parseInt(arguments[0]));
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.getConnector().setProperty("maxKeepAliveRequests", "-1");
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "plugins", new TomcatHost()).addMapping("/*");
        tomcat.start();
        tomcat.getServer().await();
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws ServletException, IOException {
        byte[] body = request.getInputStream().readNBytes(Math.max(0, request.getContentLength()));
        try {
            body = PLUGINS.serve(request.getMethod(), request.getPathInfo(), request::getParameter, body);
        } catch (Exception e) {
            throw new ServletException(e);
        }
        response.setContentType("text/plain");
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }
}
