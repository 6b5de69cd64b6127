// options: --limit-modules=java.management
package runtime;

import static support.Show.*;

import java.lang.management.ManagementFactory;

/** The standard beans need no module but their own. */
public class BeansAlone {
    public static void main(String[] args) {
        System.gc();
        print("collected", ManagementFactory.getGarbageCollectorMXBeans().stream().anyMatch(bean -> bean.getCollectionCount() > 0));
    }
}
