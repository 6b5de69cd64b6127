// options: -Xmx256m -XX:MarkSweepDeadRatio=0
// stress: no
package gc;

import static support.Show.*;

import java.lang.ref.*;
import java.util.*;

/** A full collection leaves most of a heap with little garbage where it is. What refers out of that part must follow. */
public class SparseGarbage {
    static final class Cell {
        final int id;
        Cell far;
        byte[] padding = new byte[200];
        WeakReference<Cell> weak;

        Cell(int id) {
            this.id = id;
        }
    }

    static long used() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(3);
        ReferenceQueue<Cell> queue = new ReferenceQueue<>();
        byte[][] large = {new byte[1_800_000]};
        Cell[] cells = new Cell[300_000];
        Arrays.setAll(cells, Cell::new);
        long before = used();
        large[0] = null;
        print("a gap is not counted as used", before - used() > 1_500_000);

        for (int round = 1; round <= 6; round++) {
            for (int i = 0; i < 1000 * round; i++) cells[random.nextInt(cells.length)].padding = null;
            // Few, so that most regions refer to nothing that moves.
            for (int i = 0; i < 10; i++) {
                Cell holder = cells[random.nextInt(cells.length)];
                holder.far = new Cell(-holder.id);
                holder.weak = new WeakReference<>(i % 2 == 0 ? holder.far : new Cell(0), queue);
            }
            System.gc();
            for (int i = 0; i < 5; i++) queue.remove();
            long sum = 0;
            for (Cell cell : cells) {
                if (cell.far != null && cell.far.id != -cell.id) throw new AssertionError(cell.id);
                if (cell.weak != null && cell.weak.refersTo(cell.far)) sum += cell.id;
                if (cell.padding != null) sum += cell.padding.length + cell.padding[199];
            }
            print("round " + round, sum);
        }
    }
}
