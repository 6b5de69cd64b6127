// options: -Xmx48m -Xmn4m
// stress: no
package gc;

import static support.Show.*;

import java.util.*;

/** Old objects keep pointing at young ones while both move, and every one is checked. */
public class Generations {
    static class Node {
        final int id;
        final int hash = System.identityHashCode(this);
        final byte[] padding;
        Node next;

        Node(int id, int size) {
            this.id = id;
            padding = new byte[size];
            Arrays.fill(padding, (byte) id);
        }

        long checksum() {
            if (hash != System.identityHashCode(this) || padding[padding.length - 1] != (byte) id) throw new AssertionError(id);
            return id + (next == null ? 0 : 31L * next.id);
        }
    }

    public static void main(String[] args) {
        Random random = new Random(5);
        Node[] table = new Node[4000];
        Arrays.setAll(table, i -> new Node(i, 1));
        for (int step = 0; step < 120_000; step++) {
            Node fresh = new Node(step, step % 20_000 == 0 ? 2 << 20 : 1 + random.nextInt(600));
            int at = random.nextInt(table.length - 8);
            switch (step % 4) {
                case 0 -> table[at] = fresh;
                case 1 -> table[at].next = fresh;
                case 2 -> System.arraycopy(new Node[] {fresh, table[0]}, 0, table, at, 2);
                default -> table[at].checksum();
            }
            if (step % 30_000 == 0) table = table.clone();
            if (step % 50_000 == 0) System.gc();
        }
        print("checksum", Arrays.stream(table).mapToLong(Node::checksum).sum());

        LinkedList<Integer> chain = new LinkedList<>();
        for (int i = 0; i < 200_000; i++) chain.add(i);
        System.gc();
        print("a chain deeper than any stack", chain.stream().mapToLong(i -> i).sum());
    }
}
