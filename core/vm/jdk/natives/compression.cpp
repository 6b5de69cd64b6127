// Deflater and Inflater. The JDK's natives keep their arrays from moving, and so put off every collection, for as
// long as a call takes. These give them a long job in slices.
#include <algorithm>

#include "core/vm/jdk/natives/support.hpp"
#include "core/vm/jni/native_calls.hpp"
#include "core/vm/runtime/frames.hpp"

namespace jarhost::vm::natives {
namespace {

// Of unpacked bytes: at most a few milliseconds' work.
constexpr i32 kZlibSlice = 64 << 10;

// Two arguments that say where the input or the output lies: an array's offset or an address, and a length.
class ZlibRange {
 public:
  explicit ZlibRange(Slot* position) : position_(position), left_(from_slot<i32>(position[1])) {}

  [[nodiscard]] i32 left() const { return left_; }
  [[nodiscard]] i32 used() const { return used_; }
  void offer(i32 most) { position_[1] = to_slot(std::min(left_, most)); }
  void advance(i32 count) {
    *position_ += count;
    left_ -= count;
    used_ += count;
  }

 private:
  Slot* position_;
  i32 left_;
  i32 used_ = 0;
};

// The arguments are the receiver, the stream, the input, the output, and for a Deflater two more.
template <bool kFromArray, bool kToArray>
struct ZlibJob {
  static constexpr int kInputAt = kFromArray ? 3 : 2;
  static constexpr int kOutputAt = kInputAt + (kToArray ? 3 : 2);
  static constexpr unsigned kCountBits = 31;

  Slot* arguments;
  ZlibRange input{arguments + kInputAt};
  ZlibRange output{arguments + kOutputAt};
  u64 flags = 0;  // That the stream has ended, or wants attention.

  // Leaves any exception pending. The result holds the two counts, then the flags.
  void step(Thread& thread, i32 most_input, i32 most_output) {
    constexpr u64 kCount = (u64{1} << kCountBits) - 1;
    input.offer(most_input);
    output.offer(most_output);
    const u64 result = call_native(thread, *thread.top_frame->method, arguments);
    input.advance(static_cast<i32>(result & kCount));
    output.advance(static_cast<i32>(result >> kCountBits & kCount));
    flags = result >> 2 * kCountBits;
  }

  Slot finish(Thread& thread) const {
    raise_if_pending(thread);
    return flags << 2 * kCountBits | static_cast<u64>(output.used()) << kCountBits | static_cast<u64>(input.used());
  }
};

template <bool kFromArray, bool kToArray>
Slot deflate_in_slices(Thread& thread, Slot* arguments) {
  ZlibJob<kFromArray, kToArray> job{arguments};
  Slot& flush = arguments[job.kOutputAt + 2];
  Slot& new_parameters = arguments[job.kOutputAt + 3];
  // A call that changes the level does nothing else that Java could rely on, so one slice will do for it.
  const bool sets_parameters = (new_parameters & 1) != 0;
  const Slot wanted_flush = flush;
  for (bool more = true; more;) {
    const i32 left = job.input.left();
    flush = left > kZlibSlice ? 0 : wanted_flush;
    job.step(thread, kZlibSlice, INT32_MAX);
    more = !sets_parameters && left > kZlibSlice && job.input.left() == left - kZlibSlice;
  }
  return job.finish(thread);
}

template <bool kFromArray, bool kToArray>
Slot inflate_in_slices(Thread& thread, Slot* arguments) {
  static KnownField<i32> input_before_error{"java/util/zip/Inflater", "inputConsumed"};
  static KnownField<i32> output_before_error{"java/util/zip/Inflater", "outputConsumed"};
  ZlibJob<kFromArray, kToArray> job{arguments};
  for (bool more = true; more;) {
    const i32 left = job.output.left();
    job.step(thread, INT32_MAX, kZlibSlice);
    more = job.flags == 0 && left > kZlibSlice && job.output.left() == left - kZlibSlice;
  }
  if (thread.has_exception()) {
    auto* inflater = from_slot<Object*>(arguments[0]);
    input_before_error.set(inflater, input_before_error.get(inflater) + job.input.used());
    output_before_error.set(inflater, output_before_error.get(inflater) + job.output.used());
  }
  return job.finish(thread);
}

}  // namespace

Builtins deflater_builtins() {
  static constexpr std::array kTable{
      BuiltinBinding{"deflateBytesBytes", "(J[BII[BIIII)J", deflate_in_slices<true, true>},
      BuiltinBinding{"deflateBytesBuffer", "(J[BIIJIII)J", deflate_in_slices<true, false>},
      BuiltinBinding{"deflateBufferBytes", "(JJI[BIIII)J", deflate_in_slices<false, true>},
  };
  return kTable;
}

Builtins inflater_builtins() {
  static constexpr std::array kTable{
      BuiltinBinding{"inflateBytesBytes", "(J[BII[BII)J", inflate_in_slices<true, true>},
      BuiltinBinding{"inflateBytesBuffer", "(J[BIIJI)J", inflate_in_slices<true, false>},
      BuiltinBinding{"inflateBufferBytes", "(JJI[BII)J", inflate_in_slices<false, true>},
  };
  return kTable;
}

}  // namespace jarhost::vm::natives
