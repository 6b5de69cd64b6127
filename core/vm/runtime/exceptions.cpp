#include "core/vm/runtime/exceptions.hpp"

#include "core/vm/heap/heap.hpp"
#include "core/vm/jdk/strings.hpp"
#include "core/vm/loading/linking.hpp"
#include "core/vm/runtime/calls.hpp"
#include "core/vm/runtime/deep_stacks.hpp"
#include "core/vm/runtime/stack_limits.hpp"

namespace jarhost::vm {
namespace {

#define JARHOST_ERROR_CLASS(name, class_name) KnownClass{class_name},
KnownClass error_classes[]{JARHOST_JAVA_ERRORS(JARHOST_ERROR_CLASS)};
#undef JARHOST_ERROR_CLASS

class OverflowAllowance {
 public:
  explicit OverflowAllowance(Thread& thread) : thread_(thread) { shift(true, kOverflowAllowance); }
  OverflowAllowance(const OverflowAllowance&) = delete;
  OverflowAllowance& operator=(const OverflowAllowance&) = delete;
  ~OverflowAllowance() { shift(false, -static_cast<std::ptrdiff_t>(kOverflowAllowance)); }

 private:
  void shift(bool raising, std::ptrdiff_t bytes) {
    thread_.raising_overflow = raising;
    thread_.frame_limit += bytes;
    thread_.native_stack_limit -= bytes;
  }

  Thread& thread_;
};

}  // namespace

Class& error_class(Thread& thread, JavaError error) { return error_classes[static_cast<int>(error)](thread); }

bool pending_is(Thread& thread, JavaError error) {
  return error_classes[static_cast<int>(error)].has_instance(decode(thread.exception));
}

Object* new_exception(Thread& thread, Class& type, std::string_view message, Handle cause) {
  static KnownField<Object*> cause_field{"java/lang/Throwable", "cause"};
  const HandleScope scope{thread};
  thread.take_exception();
  initialize_class(thread, type);
  const bool has_message = message.data() != nullptr;
  const Handle text = thread.hold(has_message ? new_string(thread, message) : nullptr);
  Method* constructor = has_message ? nullptr : type.declared_method("<init>", "()V");
  if (constructor == nullptr) constructor = type.declared_method("<init>", "(Ljava/lang/String;)V");
  if (constructor == nullptr) {
    raise(thread, JavaError::NoSuchMethod,
          fmt::format("{}: method 'void <init>(java.lang.String)' not found", type.java_name()));
  }
  const Handle exception = thread.hold(new_object(thread, type));
  call(thread, *constructor, exception, text);
  if (cause) cause_field.set(exception.get(), cause.get());
  return exception.get();
}

void raise(Thread& thread, Object* exception) {
  thread.exception = encode(exception);
  throw JavaThrow{};
}

void raise(Thread& thread, JavaError error, std::string_view message, Handle cause) {
  thread.take_exception();
  raise(thread, new_exception(thread, error_class(thread, error), message, cause));
}

void raise_stack_overflow(Thread& thread) {
  if (thread.raising_overflow) raise(thread, new_object(thread, error_class(thread, JavaError::StackOverflow)));
  note_stack_overflow();
  const OverflowAllowance allowance{thread};
  raise(thread, JavaError::StackOverflow);
}

std::string describe_bad_index(i32 index, i32 length) {
  return fmt::format("Index {} out of bounds for length {}", index, length);
}

void raise_revoked(Thread& thread, const Class& type) {
  raise(thread, JavaError::IllegalState, fmt::format("class {} has been unloaded", type.java_name()));
}

}  // namespace jarhost::vm
