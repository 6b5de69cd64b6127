package runtime;

import static support.Show.*;

import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.*;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.*;
import javax.management.openmbean.CompositeData;

/** What monitoring libraries read: notifications, held locks, options, and every attribute of the standard beans. */
public class BeanDetails {
    public static void main(String[] args) throws Exception {
        BlockingQueue<GarbageCollectionNotificationInfo> notices = new LinkedBlockingQueue<>();
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            ((NotificationEmitter) collector).addNotificationListener(
                (notice, unused) -> notices.add(GarbageCollectionNotificationInfo.from((CompositeData) notice.getUserData())), null, null);
        }
        System.gc();
        GarbageCollectionNotificationInfo notice = notices.take();
        while (!notice.getGcCause().equals("System.gc()")) notice = notices.take();
        print("notified", notice.getGcName() + " " + notice.getGcAction() + " " + (notice.getGcInfo().getId() > 0) + " "
            + (notice.getGcInfo().getMemoryUsageAfterGc().get("Tenured Gen").getUsed() > 0));

        ReentrantLock lock = new ReentrantLock();
        lock.lock();
        Thread waiter = start(lock::lock);
        awaitState(waiter, Thread.State.WAITING);
        synchronized (new StringBuilder()) {
            ThreadInfo[] infos = ManagementFactory.getThreadMXBean().getThreadInfo(new long[] {Thread.currentThread().getId(), waiter.getId()}, true, true);
            print("monitors", Arrays.stream(infos[0].getLockedMonitors()).map(LockInfo::getClassName).toList());
            print("synchronizers", Arrays.stream(infos[0].getLockedSynchronizers()).map(LockInfo::getClassName).toList());
            print("owner", infos[1].getLockOwnerName());
        }
        lock.unlock();

        HotSpotDiagnosticMXBean options = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : new String[] {"UseCompressedOops", "ObjectAlignmentInBytes", "Absent"}) show(name, () -> options.getVMOption(name).getValue());

        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        for (String type : new String[] {"ClassLoading", "Memory", "Threading", "Runtime", "GarbageCollector,name=MarkSweepCompact", "MemoryManager,name=Metaspace Manager"}) {
            ObjectName name = new ObjectName("java.lang:type=" + type);
            Arrays.stream(server.getMBeanInfo(name).getAttributes()).map(MBeanAttributeInfo::getName).sorted()
                .filter(attribute -> !attribute.equals("ThreadContentionMonitoringEnabled"))
                .forEach(attribute -> kind(type + "." + attribute, () -> server.getAttribute(name, attribute)));
        }
    }
}
