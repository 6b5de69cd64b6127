// java.lang.StackWalker. The first batch of frames is often the only one, so the rest are listed only when asked for.

#include <utility>
#include <vector>

#include "core/vm/jdk/method_handles.hpp"
#include "core/vm/jdk/natives/stack_trace.hpp"
#include "core/vm/jdk/natives/support.hpp"
#include "core/vm/runtime/frames.hpp"

namespace jarhost::vm::natives {
namespace {

// Of StackStreamFactory.
constexpr i64 kWalkOnlyClasses = 0x2;
constexpr i64 kWalkForCaller = 0x4;
constexpr i64 kWalkShowingHidden = 0x20;
constexpr i64 kWalkLiveFrames = 0x100;

constexpr const char* kWalkerBase = "java/lang/StackStreamFactory$AbstractStackWalker";

KnownField<Object*> frame_member{"java/lang/StackFrameInfo", "memberName"};
KnownField<i32> frame_bci{"java/lang/StackFrameInfo", "bci"};

bool is_walker_class(const Class& type) {
  return type.loader->is_boot() && (type.name == "java/lang/StackWalker" || type.name == kWalkerBase ||
                                    (type.super != nullptr && type.super->name == kWalkerBase));
}

// Lives as long as its call of callStackWalk, whose frame keeps the frames below it in place.
class OpenWalk {
 public:
  explicit OpenWalk(i64 mode) : mode_(mode), outer_(std::exchange(innermost, this)) {}
  OpenWalk(const OpenWalk&) = delete;
  OpenWalk& operator=(const OpenWalk&) = delete;
  ~OpenWalk() { innermost = outer_; }

  [[nodiscard]] jlong anchor() const { return reinterpret_cast<jlong>(this); }
  static OpenWalk& of_anchor(Thread& thread, jlong anchor) {
    for (OpenWalk* walk = innermost; walk != nullptr; walk = walk->outer_) {
      if (walk->anchor() == anchor) return *walk;
    }
    raise(thread, JavaError::Internal, "The stack walk is not open on this thread");
  }

  // Returns the index after the last one filled.
  i32 fill(Thread& thread, Array* buffer, i32 start, i32 count) {
    if (non_null(thread, buffer)->length < start + count) {
      raise(thread, JavaError::IllegalArgument, "not enough space in buffers");
    }
    if (!complete_) list_frames(thread, frames_.empty() ? count : SIZE_MAX);
    i32 index = start;
    for (; index < start + count && delivered_ < frames_.size(); ++index) {
      const TraceEntry entry = frames_[delivered_++];
      const Method& method = *entry.method();
      if ((mode_ & kWalkOnlyClasses) == 0) {
        name_running_method(frame_member.get(buffer->get(index)), method);
        frame_bci.set(buffer->get(index), entry.bci);
      } else if ((mode_ & kWalkForCaller) != 0 && index == start && method.has(kCallerSensitive)) {
        raise(thread, JavaError::UnsupportedOperation,
              fmt::format("StackWalker::getCallerClass called from @CallerSensitive {} method", describe(method)));
      } else {
        buffer->set(index, method.holder->mirror());
      }
    }
    return index;
  }

 private:
  void list_frames(Thread& thread, std::size_t limit) {
    int walks_above = 1;
    for (const OpenWalk* walk = innermost; walk != this; walk = walk->outer_) ++walks_above;
    const bool show_hidden = (mode_ & kWalkShowingHidden) != 0 && (mode_ & kWalkForCaller) == 0;
    bool in_walker = true;
    frames_.clear();
    for_each_activation(thread, [&](const Activation& frame) {
      const Method& method = *frame.method;
      if (walks_above > 0) {
        if (method.name == "callStackWalk" && is_walker_class(*method.holder)) --walks_above;
        return true;
      }
      in_walker = in_walker && is_walker_class(*method.holder);
      if (!in_walker && (show_hidden || !is_hidden_frame(method))) frames_.emplace_back(id_of(method), frame.bci());
      return frames_.size() < limit;
    });
    complete_ = frames_.size() < limit;
  }

  static inline thread_local OpenWalk* innermost = nullptr;

  i64 mode_;
  OpenWalk* outer_;
  std::vector<TraceEntry> frames_;
  std::size_t delivered_ = 0;
  bool complete_ = false;
};

}  // namespace

JARHOST_EXPORT jobject JVM_CallStackWalk(JNIEnv* env, jobject walker, jlong mode, jint skipped, jint count, jint start,
                                         jobjectArray buffer) {
  return enter_vm<jobject>(env, [&](Thread& thread) {
    static KnownMethod consume{kWalkerBase, "doStackWalk", "(JIIII)Ljava/lang/Object;"};
    if ((mode & kWalkLiveFrames) != 0 || skipped != 0) {
      raise(thread, JavaError::UnsupportedOperation,
            "JVM_CallStackWalk neither shows locals and operands nor skips frames");
    }
    OpenWalk walk{mode};
    const i32 end = walk.fill(thread, handle_of(buffer).array(), start, count);
    return call<Object*>(thread, consume, handle_of(walker), walk.anchor(), skipped, count, start, end);
  });
}

JARHOST_EXPORT jint JVM_MoreStackWalk(JNIEnv* env, jobject, jlong, jlong anchor, jint count, jint start,
                                      jobjectArray buffer) {
  return enter_vm<jint>(env, [&](Thread& thread) {
    return OpenWalk::of_anchor(thread, anchor).fill(thread, handle_of(buffer).array(), start, count);
  });
}

JARHOST_EXPORT void JVM_InitStackTraceElement(JNIEnv* env, jobject element, jobject frame) {
  enter_vm(env, [&](Thread& thread) {
    const TraceEntry entry{member_name_target.get(frame_member.get(object_of(frame))), frame_bci.get(object_of(frame))};
    fill_stack_trace_element(thread, handle_of(element), entry);
  });
}

}  // namespace jarhost::vm::natives
