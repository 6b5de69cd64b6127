package runtime;

import static support.Show.*;

import java.security.*;
import java.util.PropertyPermission;

/** The security manager, which asks the VM for the protection domains on the stack. */
@SuppressWarnings("removal")
public class AccessControl {
    static final Permission READ = new PropertyPermission("secret", "read");

    public static class Untrusted implements Action {
        @Override public void run() {
            kind("untrusted", () -> AccessController.checkPermission(new PropertyPermission("secret", "read")));
            kind("through trusted code", AccessControl::check);
            kind("through privileged code", AccessControl::checkPrivileged);
            kind("a restricted class that its loader knows", () -> Class.forName("sun.misc.Unsafe"));
            kind("on a thread that it made", () -> start(AccessControl::check).join());
        }
    }

    public static void check() {
        try {
            AccessController.checkPermission(READ);
        } catch (AccessControlException refused) {
            print("refused", refused.getPermission());
        }
    }

    public static void checkPrivileged() { AccessController.doPrivileged((PrivilegedAction<Void>) () -> { check(); return null; }); }

    static class Manager extends SecurityManager {
        Class<?>[] callers() { return getClassContext(); }
    }

    public static void main(String[] args) throws Throwable {
        Action untrusted = (Action) new support.Forge().define(null, support.Forge.bytesOf(Untrusted.class)).getConstructor().newInstance();
        Class.forName("sun.misc.Unsafe", false, untrusted.getClass().getClassLoader());
        ProtectionDomain confined = untrusted.getClass().getProtectionDomain();
        Policy.setPolicy(new Policy() {
            @Override public boolean implies(ProtectionDomain domain, Permission permission) { return domain != confined; }
        });
        Manager manager = new Manager();
        System.setSecurityManager(manager);
        print("callers", manager.callers());
        run("trusted", AccessControl::check);
        untrusted.run();
    }
}
