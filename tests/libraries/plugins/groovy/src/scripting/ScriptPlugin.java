package scripting;

import groovy.lang.Binding;
import groovy.lang.GroovyShell;
import jarhost.spi.Plugin;
import jarhost.spi.Request;
import jarhost.spi.Response;

/** Compiles the body of a request as a Groovy script, and answers with its value. It cleans nothing up. */
public class ScriptPlugin implements Plugin {
    @Override
    public Response handle(Request request) {
        Binding variables = new Binding();
        variables.setVariable("request", request);
        return Response.text(String.valueOf(new GroovyShell(getClass().getClassLoader(), variables).evaluate(request.text())));
    }
}
