#include "tests/java/runner/program_generator.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <string_view>
#include <vector>

namespace jarhost::e2e {
namespace {

// A grammar. In a rule, $X is an expression of type X, @X a variable of it, and #X a leaf; the types are I, J, F, D,
// Z, B for Box, S for Shape, O for Object, A for int[] and Q for Class. $T is a run of statements, $L the same within a
// loop, $K an index, $M a call of an earlier method, $P an operator, and $V a name that is fresh for this rule, which
// $W repeats. $N is $L with that name as the loop's counter, and $C is the counter of one of the loops around.
using Rules = std::vector<std::string_view>;

const Rules kIntLeaves{"@I",
                       "@I",
                       "@I",
                       "@I",
                       "@I",
                       "@I",
                       "$C",
                       "$C",
                       "0",
                       "1",
                       "(-1)",
                       "2",
                       "3",
                       "7",
                       "8",
                       "10",
                       "31",
                       "32",
                       "(-5)",
                       "255",
                       "641",
                       "65535",
                       "1000003",
                       "Integer.MIN_VALUE",
                       "Integer.MAX_VALUE"};
const Rules kLongLeaves{"@J",
                        "@J",
                        "@J",
                        "@J",
                        "@J",
                        "0L",
                        "1L",
                        "(-1L)",
                        "10L",
                        "64L",
                        "(-7L)",
                        "0xffffffffL",
                        "(1L << 40)",
                        "6364136223846793005L",
                        "Long.MIN_VALUE",
                        "Long.MAX_VALUE"};
const Rules kFloatLeaves{"@F", "@F", "@F", "@F", "0f", "(-0f)", "1f", "2.5f", "1e30f", "Float.NaN"};
const Rules kDoubleLeaves{"@D", "@D", "@D", "@D", "@D", "0.0", "(-0.0)", "1.0", "0.1", "(-2.0)", "1e300", "Double.NaN"};
const Rules kTestLeaves{"(@I < @I)", "((@I & 1) == 0)", "(@J > @J)",    "(late > 1)",          "((@I & 63) == 9)",
                        "($C < @I)", "($C == 2)",       "(@B != null)", "(@O instanceof Box)", "z0",
                        "z1"};

const Rules kInts{"($I + $I)",
                  "($I + $I)",
                  "($I - $I)",
                  "($I * $I)",
                  "($I * #I)",
                  "($I / #I)",
                  "($I % #I)",
                  "($I / ($I | 1))",
                  "($I % 7)",
                  "($I & $I)",
                  "($I | $I)",
                  "($I ^ $I)",
                  "($I << $I)",
                  "($I >> $I)",
                  "($I >>> $I)",
                  "($I + ($I << 2))",
                  "(-$I)",
                  "(~$I)",
                  "((int) $J)",
                  "((int) $F)",
                  "((int) $D)",
                  "((int) (byte) $I)",
                  "((int) (char) $I)",
                  "((int) (short) $I)",
                  "($Z ? $I : $I)",
                  "($Z ? 1 : 0)",
                  "ints[$K]",
                  "(+bytes[$K])",
                  "(+chars[$K])",
                  "(+shorts[$K])",
                  "small[$I & 3]",
                  "ints.length",
                  "$B.i",
                  "(+$B.b)",
                  "(+$B.c)",
                  "$B.shared",
                  "total",
                  "$S.area($I)",
                  "$S.sides()",
                  "$B.mix($I)",
                  "Math.min($I, $I)",
                  "Math.max($I, $I)",
                  "Math.abs($I)",
                  "Math.floorMod($I, 9)",
                  "Integer.bitCount($I)",
                  "Long.numberOfLeadingZeros($J)",
                  "Integer.numberOfTrailingZeros($I)",
                  "Integer.rotateLeft($I, $I)",
                  "Integer.reverseBytes($I)",
                  "Integer.compareUnsigned($I, $I)",
                  "Long.compare($J, $J)",
                  "Double.compare($D, $D)",
                  "Float.floatToIntBits($F)",
                  "Integer.valueOf($I).intValue()",
                  "(+TEXT.charAt($K))",
                  "TEXT.indexOf($I & 127)",
                  "step.applyAsInt($I)",
                  "counter.addAndGet($I)",
                  "((int) $M)",
                  "$A[$K]",
                  "@A[$C]",
                  "@A[$C + (@I & 7)]",
                  "@A[3]",
                  "$A.length",
                  "grid[$I & 3][$C & 15]",
                  "(($I & 31) - 9)",
                  "(($I & 255) / 4)",
                  "(($I >> 28) % 4)",
                  "($Q.isArray() ? java.lang.reflect.Array.getLength(@A) : #I)",
                  "(new int[2][3 + ($I & 1)])[1].length",
                  "(@Q != null ? @Q.getName().length() : #I)",
                  "(+new StringBuilder(TEXT).append((char) $I).charAt($K + 1))",
                  "TEXT.indexOf($I & 511, #I)",
                  "(@O instanceof Object[] $V && $W[$I & 3] instanceof Box $Wb ? $Wb.i : #I)",
                  "Math.min(Math.max($I, 0), 15)",
                  "(flags[$K] ? 3 : -3)",
                  "new Pair($I, $B).sum()",
                  "Math.addExact($I >> 1, #I)",
                  "java.util.Objects.checkIndex($K, 16)",
                  "(int) FIELD.getAndAdd(@B, (int) $I)",
                  "(int) FIELD.get(@B)",
                  "(int) ELEMENT.getAcquire(@A, $K)",
                  "(int) VIEW.get(bytes, $I & 7)",
                  "mixed(@B, $I)",
                  "(@O instanceof Box $V ? $W.i : #I)",
                  "(@O instanceof Box[] $V && $W[0] != null ? $W[0].i : #I)",
                  "(@O instanceof int[] $V ? $W[1] + $W.length : #I)",
                  "(@O instanceof Shape $V ? $W.sides() : #I)",
                  "(@B != null ? +@B.b : #I)",
                  "($Z ? (Integer) $I : (Integer) #I).hashCode()",
                  "(switch ($I & 3) { case 0 -> $I; case 1 -> #I; default -> 9 / #I; })"};
const Rules kLongs{"($J + $J)",
                   "($J - $J)",
                   "($J * $J)",
                   "($J / #J)",
                   "($J % #J)",
                   "($J % ($J | 1))",
                   "($J & $J)",
                   "($J | $J)",
                   "($J ^ $J)",
                   "($J << $I)",
                   "($J >> $I)",
                   "($J >>> $I)",
                   "(-$J)",
                   "((long) $I)",
                   "($I & 0xffffffffL)",
                   "((long) $D)",
                   "((long) $F)",
                   "($Z ? $J : $J)",
                   "longs[$K]",
                   "$B.j",
                   "Math.max($J, $J)",
                   "Math.abs($J)",
                   "Math.multiplyHigh($J, $J)",
                   "Long.rotateRight($J, $I)",
                   "Long.reverseBytes($J)",
                   "Double.doubleToLongBits($D)",
                   "Math.round($D)",
                   "$M",
                   "Integer.toUnsignedLong($I)",
                   "Long.divideUnsigned($J, $J | 1)",
                   "Long.valueOf($J).longValue()",
                   "($J * #J + $C)"};
const Rules kFloats{"($F + $F)",  "($F - $F)",    "($F * $F)",    "($F / $F)",       "($F % 3f)",
                    "(-$F)",      "((float) $I)", "((float) $J)", "((float) $D)",    "($Z ? $F : $F)",
                    "floats[$K]", "$B.f",         "Math.abs($F)", "Math.min($F, $F)"};
const Rules kDoubles{"($D + $D)",     "($D - $D)",       "($D * $D)",     "($D / $D)",      "(-$D)",
                     "((double) $I)", "((double) $J)",   "((double) $F)", "($Z ? $D : $D)", "doubles[$K]",
                     "$B.d",          "Math.sqrt($D)",   "Math.abs($D)",  "Math.floor($D)", "Math.ceil($D)",
                     "Math.rint($D)", "Math.max($D, $D)"};
const Rules kTests{"($I < $I)",
                   "($I >= $I)",
                   "($I == $I)",
                   "($I != #I)",
                   "($I <= #I)",
                   "(#I > $I)",
                   "(($I & $I) == 0)",
                   "($J < $J)",
                   "($J == $J)",
                   "($J >= #J)",
                   "($F < $F)",
                   "($F != $F)",
                   "($D <= $D)",
                   "($D > $D)",
                   "($D == $D)",
                   "(!($D >= $D))",
                   "($Z && $Z)",
                   "($Z || $Z)",
                   "(!$Z)",
                   "($B == $B)",
                   "($B.next == null)",
                   "$B.z",
                   "($O instanceof Box)",
                   "($O instanceof Shape)",
                   "($O instanceof Object[])",
                   "($O instanceof Square)",
                   "($O instanceof Box[])",
                   "(@O == @O)",
                   "(@A == @A)",
                   "(@O != null && @O.getClass() == Heavy.class)",
                   "$Q.isInstance($O)",
                   "$Q.isAssignableFrom($Q)",
                   "((Object) $Q.getSuperclass() == $Q)",
                   "((Object) $Q == $Q)",
                   "$Q.isInterface()",
                   "$Q.isPrimitive()",
                   "(Integer.compareUnsigned($I, #I) < 0)",
                   "(@I >= 0 && @I < @A.length)",
                   "((long) $I < $I)",
                   "($Z ^ $Z)"};
const Rules kBoxes{"@B",
                   "@B",
                   "@B",
                   "new Box($I, $J)",
                   "new Box($I, $J)",
                   "new Heavy($I)",
                   "($Z ? $B : $B)",
                   "kept",
                   "$B.orSelf()",
                   "boxes[$I & 3]",
                   "(late > 2 ? (Box) $O : @B)",
                   "new Pair($I, $B).box()",
                   "@B.copy()",
                   "(z0 ? @B : @B)",
                   "(@O instanceof Box $V ? $W : @B)"};
const Rules kShapes{"@S", "@S", "shapes[$I & late]", "shapes[$I & 3]", "new Square($I)", "($Z ? $S : $S)"};
const Rules kObjects{"@O",
                     "@O",
                     "((Object) $B)",
                     "((Object) $S)",
                     "things[$I & 3]",
                     "((Object) $A)",
                     "((Object) boxes)",
                     "((Object) things)",
                     "java.lang.reflect.Array.newInstance($Q, 4)",
                     "(late > 2 ? (Object) $Q.cast(@O) : @O)",
                     "(z1 ? @O : @O)",
                     "(late > 1 && $Z ? null : @O)"};
const Rules kArrays{"@A",
                    "@A",
                    "@A",
                    "ints",
                    "manyInts",
                    "grid[$I & 3]",
                    "($Z ? @A : @A)",
                    "@A.clone()",
                    "(new int[16])",
                    "java.util.Arrays.copyOf(@A, 16 + ($I & 31))"};
const Rules kClasses{
    "@Q", "@Q", "KINDS[$I & 7]", "Box.class", "Shape.class", "Object[].class", "$O.getClass()", "(z0 ? @Q : @Q)"};
const Rules kOperators{"+", "+", "-", "*", "&", "|", "^"};

const Rules kSimpleStatements{
    "@I = $I;",
    "@I = $I;",
    "@I += $I;",
    "@I++;",
    "@J = $J;",
    "@J ^= $J;",
    "@F = $F;",
    "@D = $D;",
    "@D += $D;",
    "@B = $B;",
    "@S = $S;",
    "@O = $O;",
    "ints[$K] = $I;",
    "ints[$K] += $I;",
    "bytes[$K] = (byte) $I;",
    "chars[$K] = (char) $I;",
    "shorts[$K] = (short) $I;",
    "longs[$K] = $J;",
    "floats[$K] = $F;",
    "doubles[$K] = $D;",
    "small[$I & 3] = $I;",
    "small[1] = $I;",
    "small = new int[] {$I, #I, #I, #I};",
    "small = new int[4 + ($I & 7)];",
    "@B.i = $I;",
    "@B.i += $I;",
    "@B.j = $J;",
    "@B.b = (byte) $I;",
    "@B.c = (char) $I;",
    "@B.z = $Z;",
    "@B.f = $F;",
    "@B.d = $D;",
    "@B.shared = $I;",
    "@B.next = $B;",
    "total += $I;",
    "if ($Z) kept = $B;",
    "boxes[$I & 3] = $B;",
    "things[$I & 3] = $O;",
    "if (late > 2 && $Z) ((Object[]) boxes)[0] = $O;",
    "System.arraycopy(ints, $I & 7, ints, $K, $I & 7);",
    "System.arraycopy(boxes, 1, things, $I & 1, 2);",
    "java.util.Arrays.fill(shorts, $I & 7, 8 + ($I & 7), (short) $I);",
    "counter.compareAndSet($I, $I);",
    "@J += $M;",
    "{ int $V = i0; i0 = i1; i1 = i2; i2 = $W; }",
    "{ double $V = d0; d0 = d1; d1 = $W; }",
    "if ((@I & 15) == 3 && $Z) return $J;",
    "if ((@I & 31) == 5 && $Z) throw FAILURE;",
    "if (late > 2 && (@I & 63) == 1) @B = null;",
    "@A = $A;",
    "@A[$K] = $I;",
    "@A[$C] += $I;",
    "@A[3] = $I;",
    "grid[$I & 3][$K] = $I;",
    "flags[$K] = $Z;",
    "z0 = $Z;",
    "@Q = $Q;",
    "if (late > 1 && $Z) @Q = @Q.getSuperclass();",
    "@D %= $D;",
    "@O = $O;",
    "if (late > 2 && (@I & 63) == 2) @A = null;",
    "FIELD.setRelease(@B, (int) $I);",
    "ELEMENT.compareAndSet(@A, $K, #I, (int) $I);",
    "VIEW.set(bytes, $I & 7, (int) $I);",
    "System.arraycopy(@A, $I & 7, @A, $I & 7, 8);",
    "if (@O instanceof Object[] $V && late > 1) $W[$C & 3] = @B;",
    "try { @I += ((Box) @O).i; } catch (ClassCastException | NullPointerException $V) { @I--; }",
    "try { @I += @A[$I & 31]; } catch (RuntimeException $V) { @J++; }"};
const Rules kCompoundStatements{
    "if ($Z) {$T}", "if ($Z) {$T} else {$T}", "if ($Z) {$T} else {$T}", "if (late > 1) {$T}",
    "for (int $V = 0; $W < 6; $W++) { @I += ints[$W]; $N}",
    "for (int $V = $I & 7; $W >= 0; $W--) { longs[$W] += $J; $N}",
    "for (int $V = $I & 3, $Wn = $K; $W < $Wn; $W += 2) { @I ^= bytes[$W + 1]; $N}",
    "{ long $V = 0; do {$L} while (++$W < 5 && $Z); }",
    "for (int $V = $I & 3; $W < 16; $W++) { ints[$W] = ints[$W] * @I + (ints[$W] >>> 3); }",
    "for (int $V = 1; $W < 15; $W++) { doubles[$W] += doubles[$W + ($I & 1)] * #D; }",
    "for (int $V : small) { @I += $W; $L}",
    // What a loop may read of an object that does not change depends on a test that stays in it.
    ("{ Box $V = (@I & 6) == 0 ? null : @B, $Wo = new Box(#I, #J); boolean $Wz = (@I & 1) == 0;"
     "  for (int $Wi = 0; $Wi < 6; $Wi++) { if ($W != null) @I += ($Wz ? $W : $Wo).i + $W.b; $L} }"),
    ("{ Object $V = things[@I & 3]; Box $Wo = new Box(#I, #J); boolean $Wz = (@I & 1) == 0;"
     "  for (int $Wi = 0; $Wi < 6; $Wi++) { if ($W instanceof Box $Wb) @J += ($Wz ? $Wb : $Wo).orSelf().j; $L} }"),
    "switch ($I & 7) { case 0: $T case 1: $T break; case 2: case 3: $T break; case 5: $T default: $T}",
    "switch ($I % 50) { case -7: $T break; case 0: $T break; case 10: $T case 49: $T}",
    "try {$T} catch (ArithmeticException | ArrayIndexOutOfBoundsException $V) {$T}",
    "try {$T} catch (RuntimeException $V) { @I += $W.getClass().getName().length(); $T}",
    "try {$T} finally { total += @I; }", "synchronized (@B) {$T}",
    "{ Box $V = new Box($I, $J); synchronized ($W) {$T} $W.i += $I; $T @J += $W.i + $W.j; }",
    "for (int $V = 0; $W < 7; $W++) {$N}", "for (int $V = #I & 3; $W < 7; $W++) { if ($Z) {$N} @I ^= $W; }",
    "for (int $V = 13 + late; $W > (#I & 3); $W -= 3) {$N}", "for (int $V = -1, $Wn = $I & 7; ++$W != $Wn; ) {$N}",
    "{ int $V = $I & 3; do {$N} while (($W += 2) <= 9); }",
    ("$Vo: for (int $W = 0; $W < 3; $W++) for (int $Wi = $W; $Wi < 3; $Wi++)"
     "  { if ($Z) continue $Wo; $N if ($Z) break $Wo; }"),
    // Counters at the ends of their range, and loops that only count.
    ("for (int $V = Integer.MAX_VALUE - ($I & 7), $Wn = 0; $W <= Integer.MAX_VALUE - (late & 2) && $Wn++ < 8; $W += 2)"
     "  {$N}"),
    "for (int $V = $I, $Wn = $W - 6; $W > $Wn; $W--) { @I += @A[$W - $Wn]; $N}",
    ("{ int $V = $I, $Wn = ($W >> 1) + ($I & 63);"
     "  for ($W >>= 1; $W <= $Wn; $W += 5) { @I += #I; @J -= #J; } @I ^= $W; }"),
    "for (long $V = $J, $Wn = $W + ($I & 31); $W < $Wn; $W++) for (int $Wi = 9; $Wi > 0; $Wi -= 2) @J += #J;",
    // Long enough for vectors.
    ("for (int $V = $I & 3, $Wn = Math.min(@A.length, 60) - 1; $W < $Wn; $W++)"
     "  @A[$W] = @A[$W + (z0 ? 1 : 0)] $P #I $P @A[$W];"),
    ("for (int $V = 1, $Wk = $I & 1; $W < 64 + late; $W++)"
     "  { manyInts[$W] = manyInts[$W - $Wk] $P #I; @I += manyInts[$W] >> 3; }"),
    "for (int $V = $I & 7; $W < manyBytes.length; $W++) manyBytes[$W] = (byte) (manyBytes[$W] $P #I $P 77);",
    ("for (int $V = 0, $Wn = $I & 63; $W <= $Wn; $W++)"
     "  { manyLongs[$W] = manyLongs[$W] << 3 $P #J; @J += manyLongs[$W]; }"),
    // Objects that need not exist, unless the code deoptimises.
    ("{ Box $V = new Box(#I, #J); $W.next = new Heavy($I); for (int $Wi = 0; $Wi < 6; $Wi++) { $W.next.mix($Wi);"
     "  if ($Z) $W.b += $I; $L} if (late > 2 && $Z) kept = $W.next; @J += $W.sum() + $W.next.i; }"),
    ("{ Box[] $V = {new Box(#I, #J), @B}; $W[0].next = $W[0]; if ($Z) { $W[0].d = $D; $T} else $W[1] = $B;"
     "  @J += $W[0].orSelf().sum() + $W[1].i; }"),
    ("{ Box $V = new Box(#I, #J); try { synchronized ($W) { $W.c = (char) $I; $T $W.z = $Z; } }"
     "  catch (RuntimeException $We) { $W.i++; } @J += $W.sum() + (Thread.holdsLock($W) ? 1 : 0); }"),
    ("{ int[] $V = {#I, 0}; int $Wk = $I; java.util.function.IntConsumer $Wf = $Wx -> $W[1] += $Wx ^ $Wk;"
     "  for (int $Wi = 0; $Wi < 6; $Wi++) { $Wf.accept($I); $L} @I += $W[0] + $W[1]; }"),
    "for (Box $V : list) { @I += $W.i; $L}"};
const Rules kLoopExits{"if ($Z) break;", "if ($Z) continue;"};

constexpr std::string_view kPreamble = R"(
  interface Shape { int area(int scale); default int sides() { return 0; } }
  static class Square implements Shape {
    final int side;
    Square(int side) { this.side = side; }
    public int area(int scale) { return side * side * scale; }
    public int sides() { return 4; }
  }
  static final class Cube extends Square { Cube() { super(3); } public int area(int scale) { return 54 / scale; } }
  record Disc(int radius) implements Shape { public int area(int scale) { return 3 * radius + scale; } }
  static class Box implements Cloneable {
    int i; long j; byte b; char c; boolean z; float f; double d; volatile int shared; Box next;
    Box(int i, long j) { this.i = i; this.j = j; }
    int mix(int with) { return i * 31 + with; }
    Box orSelf() { return next == null ? this : next; }
    Box copy() { try { return (Box) clone(); } catch (CloneNotSupportedException e) { return this; } }
    long sum() { return i + j + b + c + (z ? 1 : 0) + Float.floatToIntBits(f) + Double.doubleToLongBits(d) + shared; }
  }
  static final class Heavy extends Box { Heavy(int i) { super(i, -i); } synchronized int mix(int with) { return i -= with; } }
  record Pair(int weight, Box box) { int sum() { return weight + box.i; } }

  static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(int[].class);
  static final VarHandle VIEW = MethodHandles.byteArrayViewVarHandle(int[].class, java.nio.ByteOrder.BIG_ENDIAN);
  static final VarHandle FIELD;
  static final MethodHandle MIX;
  static {
    try {
      FIELD = MethodHandles.lookup().findVarHandle(Box.class, "i", int.class);
      MIX = MethodHandles.lookup().findVirtual(Box.class, "mix", MethodType.methodType(int.class, int.class));
    } catch (ReflectiveOperationException failure) {
      throw new AssertionError(failure);
    }
  }
  static int mixed(Box box, int with) {
    try { return (int) MIX.invokeExact(box, with); } catch (Throwable failure) { return -1; }
  }
  static final Class<?>[] KINDS =
      {Object.class, Box.class, Heavy.class, Shape.class, Object[].class, Box[].class, int[].class, int.class};
  static final String TEXT = "the quick brown!";
  static final RuntimeException FAILURE = new IllegalStateException();
  static final int[] ints = new int[16];
  static final Shape[] shapes = {new Square(2), new Disc(5), new Cube(), scale -> scale >> 1};
  static final java.util.concurrent.atomic.AtomicInteger counter = new java.util.concurrent.atomic.AtomicInteger();
  static byte[] bytes = new byte[16];
  static char[] chars = new char[16];
  static short[] shorts = new short[16];
  static long[] longs = new long[16];
  static float[] floats = new float[16];
  static double[] doubles = new double[16];
  static boolean[] flags = new boolean[16];
  static int[] manyInts = new int[66];
  static byte[] manyBytes = new byte[75];
  static long[] manyLongs = new long[64];
  static int[][] grid = {ints, new int[16], new int[19], manyInts};
  static java.util.List<Box> list;
  static Box[] boxes = new Box[4];
  static Object[] things = new Object[4];
  static java.util.function.IntUnaryOperator step;
  static Box kept;
  static int total, late;
  static long state = 1;

  static int next() {
    state = state * 6364136223846793005L + 1442695040888963407L;
    if (late > 1 && (state >>> 17 & 7) == 0) return Integer.MAX_VALUE + (int) (state >> 61);
    return (int) (state >>> 32) >> (late > 0 ? (int) (state >>> 20) & 31 : 24);
  }

  static long run(int method) {
    for (int i = 0; i < 4; i++) things[i] = boxes[i] = new Box(next(), i);
    things[2] = boxes;
    things[3] = (state >> 40 & 1) == 0 ? ints : shapes[1];
    kept = boxes[1];
    list = new java.util.ArrayList<>(java.util.List.of(boxes));
    int bias = next();
    step = late > 1 ? x -> x ^ bias : x -> x + 1;
    long sum;
    try {
      sum = call(method, next(), next(), (long) next() * next(), next() / 4f, next() / 3.0, boxes[0]);
    } catch (RuntimeException failure) {
      sum = failure.getClass().getName().hashCode();
    }
    for (int i = 0; i < 16; i++) {
      sum = sum * 31 + ints[i] + bytes[i] + chars[i] + shorts[i] + longs[i] + Float.floatToIntBits(floats[i])
          + Double.doubleToLongBits(doubles[i]);
    }
    for (Box box : boxes) sum = sum * 31 + (box == null ? 0 : box.sum());
    sum += java.util.Arrays.deepHashCode(new Object[] {flags, manyBytes, manyLongs, grid});
    return sum + total + counter.get();
  }

  public static void main(String[] arguments) {
    int rounds = Integer.parseInt(arguments[0]);
    for (int method = 0; method < METHODS; method++) {
      long sum = 0;
      for (int round = 0; round < rounds; round++) {
        late = Math.max(0, round * 8 / rounds - 4);
        sum = sum * 1000003 + run(method);
      }
      System.out.println("m" + method + " " + sum);
    }
  }
)";

class ProgramGenerator {
 public:
  explicit ProgramGenerator(unsigned seed) : random_(seed) {}

  std::string program(const std::string& name) {
    constexpr unsigned kMethods = 24;
    out_ = "import java.lang.invoke.*;\n\npublic class " + name + " {\n";
    out_ += "  static final int METHODS = " + std::to_string(kMethods) + ";";
    out_ += kPreamble;
    while (work_.size() < kMethods) method();
    out_ += "  static long call(int method, int i, int k, long j, float f, double d, Box b) {\n    switch (method) {\n";
    for (unsigned i = 0; i < kMethods; ++i) {
      out_ +=
          "      case " + std::to_string(i) + ": return m" + std::to_string(i) + "(i, k, j, f, d, b, i - k, d + j);\n";
    }
    return out_ + "    }\n    return 0;\n  }\n}\n";
  }

 private:
  unsigned below(std::size_t limit) { return random_() % limit; }
  void expand_one(const Rules& rules, int depth) { expand(rules[below(rules.size())], depth); }

  void method() {
    // Few variables make values depend on each other, and many exhaust the registers.
    spread_ = 2 + below(3) * 3;
    present_work_ = 0;
    out_ += "\n  static " + std::string{below(8) == 0 ? "synchronized " : ""} + "long m" + std::to_string(work_.size());
    out_ +=
        "(int i0, int i1, long j0, float f0, double d0, Box b0, int i2, double d1) {\n"
        "    long j1 = i1; float f1 = i0; Box b1 = new Box(i2, j0); Shape s0 = shapes[0], s1 = shapes[late];\n"
        "    Object o0 = things[i0 & 3], o1 = s1; int[] small = {i0, i1, 2, 3}, a0 = manyInts, a1 = grid[i1 & 3];\n"
        "    boolean z0 = i0 < i1, z1 = (i2 & 1) == 0; Class<?> q0 = KINDS[i1 & 7], q1 = Box.class;\n";
    std::string sum =
        "i0 + 3L * i1 + 5L * i2 + j0 + 7 * j1 + (long) (f0 + f1) + (long) d0 + (long) d1 + small[1] + b1.sum()";
    for (unsigned i = 2; i < spread_; ++i) {
      const auto numbered = [&](std::string text) {
        std::ranges::replace(text, '#', static_cast<char>('0' + i));
        std::ranges::replace(text, '@', static_cast<char>('1' + i));
        return text;
      };
      out_ += numbered("    int i@ = i0 * #; long j# = j0 + #; float f# = f0; double d# = d1 * #;\n");
      sum += numbered(" + i@ + (j# ^ (long) (f# * d#))");
    }
    for (unsigned count = 1 + below(8); count != 0; --count) statement(static_cast<int>(below(4)));
    out_ += "\n    return " + sum + ";\n  }\n";
    work_.push_back(present_work_ + 10);
  }

  void statement(int depth) {
    out_ += "\n    ";
    present_work_ += repeats_;
    if (repeats_ > 1 && below(12) == 0) return expand_one(kLoopExits, 0);
    depth > 0 && below(3) != 0 ? expand_one(kCompoundStatements, depth) : expand_one(kSimpleStatements, 0);
  }

  void statements(int depth, unsigned repeats) {
    repeats_ *= repeats;
    for (unsigned count = 1 + below(3); count != 0; --count) statement(depth - 1);
    repeats_ /= repeats;
  }

  void call() {
    constexpr unsigned kMostWork = 400;
    const unsigned callee = below(work_.size() + 1);
    if (callee == work_.size() || present_work_ + work_[callee] * repeats_ > kMostWork) return expand("#J", 0);
    present_work_ += work_[callee] * repeats_;
    out_ += "m" + std::to_string(callee);
    expand("($I, #I, #J, #F, #D, @B, #I, #D)", 0);
  }

  void variable(char type) {
    const bool is_number = std::string_view{"IJFD"}.find(type) != std::string_view::npos;
    out_ += static_cast<char>(type - 'A' + 'a') + std::to_string(below(!is_number    ? 2
                                                                       : type == 'I' ? spread_ + 1
                                                                                     : spread_));
  }

  void expression(char type, bool is_leaf) {
    constexpr std::string_view kTypes = "IJFDZBSOAQ";
    const std::array all{&kInts,  &kLongs,  &kFloats,  &kDoubles, &kTests,
                         &kBoxes, &kShapes, &kObjects, &kArrays,  &kClasses};
    const std::array leaves{&kIntLeaves, &kLongLeaves, &kFloatLeaves, &kDoubleLeaves, &kTestLeaves};
    const std::size_t index = kTypes.find(type);
    ++nesting_;
    if (!is_leaf && below(4) + 1 >= nesting_) {
      expand_one(*all[index], 0);
    } else {
      index < leaves.size() ? expand_one(*leaves[index], 0) : variable(type);
    }
    --nesting_;
  }

  void expand(std::string_view rule, int depth) {
    std::string fresh;
    for (std::size_t at = 0; at < rule.size(); ++at) {
      const char sign = rule[at];
      if (sign != '$' && sign != '@' && sign != '#') {
        out_ += sign;
        continue;
      }
      switch (const char what = rule[++at]) {
        case 'T': statements(depth, 1); break;
        case 'L': statements(depth, 6); break;
        case 'N':
          counters_.push_back(fresh);
          statements(depth, 6);
          counters_.pop_back();
          break;
        case 'C': out_ += counters_.empty() ? "(i0 & 7)" : counters_[below(counters_.size())]; break;
        case 'P': expand_one(kOperators, 0); break;
        case 'K': expand(below(10) == 0 ? "($I & 15) + (late >> 1)" : "$I & 15", 0); break;
        case 'M': call(); break;
        case 'V': fresh = "v" + std::to_string(names_++); [[fallthrough]];
        case 'W': out_ += fresh; break;
        default: sign == '@' ? variable(what) : expression(what, sign == '#'); break;
      }
    }
  }

  std::mt19937 random_;
  std::string out_;
  std::vector<unsigned> work_;  // About how many statements a call of each method runs.
  std::vector<std::string> counters_;
  unsigned present_work_ = 0;
  unsigned repeats_ = 1;
  unsigned spread_ = 0;
  unsigned nesting_ = 0;
  unsigned names_ = 0;
};

}  // namespace

std::string generate_program(const std::string& name, unsigned seed) { return ProgramGenerator{seed}.program(name); }

}  // namespace jarhost::e2e
