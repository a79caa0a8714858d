import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;

import java.util.*;
import java.util.concurrent.*;
import org.apache.zookeeper.*;

/** `Ledger SERVERS [LEADER_PID]` sums up the entries. Given the leader, it first writes them, and kills that halfway. */
public class Ledger {
    static final int ENTRIES = 1000;

    public static void main(String[] args) throws Exception {
        ZooKeeper keeper = new ZooKeeper(args[0], 120_000, event -> {});
        if (args.length > 1) write(keeper, ProcessHandle.of(Long.parseLong(args[1])).orElseThrow());
        List<String> names = new ArrayList<>(persistently(() -> keeper.getChildren("/ledger", false)));
        Collections.sort(names);
        int digest = 0;
        for (String name : names) digest = digest * 31 + Arrays.hashCode(persistently(() -> keeper.getData("/ledger/" + name, false, null)));
        System.out.println(names.size() + " entries, digest " + digest + ", writer present: " + (persistently(() -> keeper.exists("/writer", false)) != null));
        keeper.close();
    }

    static void write(ZooKeeper keeper, ProcessHandle leader) throws Exception {
        create(keeper, "/ledger", CreateMode.PERSISTENT);
        create(keeper, "/writer", CreateMode.EPHEMERAL);
        CountDownLatch complete = new CountDownLatch(1);
        persistently(() -> keeper.exists("/ledger/" + ENTRIES, event -> {
            if (event.getType() == Watcher.Event.EventType.NodeCreated) complete.countDown();
        }));
        for (int entry = 1; entry <= ENTRIES; entry++) {
            if (entry == ENTRIES / 2) System.out.println("leader killed: " + leader.destroyForcibly());
            create(keeper, "/ledger/" + entry, CreateMode.PERSISTENT);
        }
        complete.await();
        // The high half of a transaction's id counts the leaders.
        long first = persistently(() -> keeper.exists("/ledger/1", false)).getCzxid() >> 32;
        long last = persistently(() -> keeper.exists("/ledger/" + ENTRIES, false)).getCzxid() >> 32;
        System.out.println("the watch has fired, under a later leader: " + (last > first));
    }

    /** A write whose answer was lost may have been made. */
    static void create(ZooKeeper keeper, String path, CreateMode mode) throws Exception {
        persistently(() -> keeper.exists(path, false) != null ? path : keeper.create(path, path.repeat(20).getBytes(), OPEN_ACL_UNSAFE, mode));
    }

    static <T> T persistently(Callable<T> request) throws Exception {
        while (true) {
            try {
                return request.call();
            } catch (KeeperException.ConnectionLossException | KeeperException.NodeExistsException e) {
                Thread.sleep(100);
            }
        }
    }
}
