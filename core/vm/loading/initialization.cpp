// The initialisation procedure of JVMS §5.5, with one lock for all classes.
#include "core/vm/loading/initialization.hpp"

#include <algorithm>
#include <condition_variable>

#include "core/vm/heap/heap.hpp"
#include "core/vm/jdk/strings.hpp"
#include "core/vm/loading/linking.hpp"
#include "core/vm/loading/resolution.hpp"
#include "core/vm/runtime/async_exceptions.hpp"
#include "core/vm/runtime/calls.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/safepoint.hpp"

namespace jarhost::vm {
namespace {

std::mutex initialization_mutex;
auto& under_initialization = *new std::vector<const Class*>;
std::condition_variable& initialization_ended() {
  static auto* condition = new std::condition_variable;
  return *condition;
}

KnownField<Object*> initialization_error{"java/lang/Class", "vm_initialization_error"};

// Waits a while if another thread initialises the class. Linked means that it is now this thread's to do.
ClassState claim_initialization(Thread& thread, Class& type) {
  constexpr std::chrono::milliseconds kLookForRequests{20};
  const InNative in_native{thread};
  std::unique_lock lock{initialization_mutex};
  initialization_ended().wait_for(lock, kLookForRequests, [&] { return type.state != ClassState::Initializing; });
  const ClassState state = type.state;
  if (state == ClassState::Linked) {
    type.initializer = &thread;
    under_initialization.push_back(&type);
    type.state = ClassState::Initializing;
  }
  return state;
}

void end_initialization(Class& type, ClassState outcome) {
  {
    const std::lock_guard lock{initialization_mutex};
    type.initializer = nullptr;
    std::erase(under_initialization, &type);
    ClassState initializing = ClassState::Initializing;
    type.state.compare_exchange_strong(initializing, outcome);
  }
  initialization_ended().notify_all();
}

void set_constant_fields(Thread& thread, Class& type) {
  for (const Field& field : type.fields) {
    const u16 index = field.is_static() ? constant_value_index(type.pool, field.attributes) : 0;
    if (index == 0) continue;
    Slot value = 0;
    switch (field.kind) {
      case Kind::Reference: value = to_slot(*resolve_object(thread, type, index)); break;
      case Kind::Long:
      case Kind::Double: value = to_slot(type.pool.long_value(index)); break;
      default: value = to_slot(type.pool.int_value(index)); break;
    }
    type.mirror()->store(field.offset, field.kind, value);
  }
}

void initialize_interfaces_with_defaults(Thread& thread, const Class& type) {
  for (Class* direct : type.direct_interfaces) {
    initialize_interfaces_with_defaults(thread, *direct);
    if (direct->has(kDeclaresDefaults)) initialize_class(thread, *direct);
  }
}

// What later uses of the class are told. It carries the trace as text, which keeps no class alive.
void record_failure(Thread& thread, Class& type, Handle thrown) {
  static KnownField<Object*> message{"java/lang/Throwable", "detailMessage"};
  static KnownField<Object*> backtrace{"java/lang/Throwable", "backtrace"};
  static KnownField<Object*> stack_trace{"java/lang/Throwable", "stackTrace"};
  static KnownField<Object*> thread_name{"java/lang/Thread", "name"};
  static KnownMethod get_stack_trace{"java/lang/Throwable", "getOurStackTrace", "()[Ljava/lang/StackTraceElement;"};
  try {
    Object* detail = message.get(thrown.get());
    const std::string text = fmt::format("Exception {}{} [in thread \"{}\"]", thrown->type().java_name(),
                                         detail == nullptr ? "" : ": " + to_utf8(detail),
                                         thread.object() == nullptr ? "" : to_utf8(thread_name.get(thread.object())));
    const Handle trace = thread.hold(call<Object*>(thread, get_stack_trace, thrown));
    Object* error = new_exception(thread, error_class(thread, JavaError::ExceptionInInitializer), text);
    backtrace.set(error, nullptr);
    stack_trace.set(error, trace.get());
    initialization_error.set(type.mirror(), error);
  } catch (const JavaThrow&) {
    thread.take_exception();  // Without memory or stack for the record, the first failure still counts.
  }
}

[[noreturn]] void fail_initialization(Thread& thread, Class& type) {
  static KnownClass error{"java/lang/Error"};
  static KnownMethod wrap{"java/lang/ExceptionInInitializerError", "<init>", "(Ljava/lang/Throwable;)V"};
  const Handle thrown = thread.hold(thread.take_exception());
  record_failure(thread, type, thrown);
  end_initialization(type, ClassState::Failed);
  raise(thread, error.has_instance(thrown.get()) ? thrown.get() : construct(thread, wrap, thrown));
}

}  // namespace

bool is_initializing(const Thread& thread, FunctionRef<bool(const Class&)> fits) {
  const std::lock_guard lock{initialization_mutex};
  return std::ranges::any_of(under_initialization,
                             [&](const Class* type) { return type->initializer == &thread && fits(*type); });
}

void run_initialization(Thread& thread, Class& type) {
  if (type.initializer == &thread) return;
  check_native_stack(thread);
  const HandleScope scope{thread};
  thread.hold(type.mirror());
  link_class(thread, type);
  ClassState state = claim_initialization(thread, type);
  for (; state == ClassState::Initializing; state = claim_initialization(thread, type))
    serve_requests(thread, Poll::Blocked);
  switch (state) {
    case ClassState::Linked: break;
    case ClassState::Revoked: raise_revoked(thread, type);
    case ClassState::Failed:
      raise(thread, JavaError::NoClassDefFound, "Could not initialize class " + type.java_name(),
            thread.hold(initialization_error.get(type.mirror())));
    default: return;
  }
  try {
    set_constant_fields(thread, type);
    if (!type.is_interface() && type.super != nullptr) {
      initialize_class(thread, *type.super);
      initialize_interfaces_with_defaults(thread, type);
    }
    Method* initializer = type.declared_method("<clinit>", "()V");
    if (initializer != nullptr && initializer->is_static()) call(thread, *initializer);
  } catch (const JavaThrow&) {
    fail_initialization(thread, type);
  }
  end_initialization(type, ClassState::Initialized);
}

}  // namespace jarhost::vm
