// Throwable, StackTraceElement and NullPointerException.
//
// Throwable.backtrace is a long[] of TraceEntry. When some of their classes can be unloaded, it is an Object[] of that
// array and their mirrors.
#include "core/vm/jdk/natives/stack_trace.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "core/vm/classfile/null_pointer_message.hpp"
#include "core/vm/jdk/backtrace.hpp"
#include "core/vm/jdk/java_threads.hpp"
#include "core/vm/jdk/natives/support.hpp"
#include "core/vm/loading/module_graph.hpp"
#include "core/vm/runtime/frames.hpp"

namespace jarhost::vm {
namespace natives {
namespace {

constexpr std::size_t kMaxBacktraceDepth = 1024;
constexpr const char* kElement = "java/lang/StackTraceElement";
static_assert(sizeof(TraceEntry) == sizeof(i64));

KnownField<Array*> throwable_backtrace{"java/lang/Throwable", "backtrace"};
KnownField<i32> throwable_depth{"java/lang/Throwable", "depth"};

struct CapturedTrace {
  std::vector<TraceEntry> entries;
  std::vector<Class*> unloadable;

  void add(const Activation& frame) {
    entries.emplace_back(id_of(*frame.method), frame.bci());
    Class* holder = frame.method->holder;
    if (!holder->home->permanent && std::ranges::count(unloadable, holder) == 0) unloadable.push_back(holder);
  }
};

// The frames that made the throwable are no part of its trace. A hidden frame that threw is kept as one more entry
// beyond the depth, which tells that the first entry's instruction is not to blame.
CapturedTrace capture_for_throwable(Thread& thread, const Class& thrown, i32& depth) {
  CapturedTrace trace;
  trace.entries.reserve(32);
  std::optional<Activation> hidden_top;
  std::string_view skipped = "fillInStackTrace";
  for_each_activation(thread, [&](const Activation& frame) {
    const Method& method = *frame.method;
    if (!skipped.empty()) {
      if (method.name != skipped) skipped = "<init>";
      if (method.name == skipped && thrown.is_subtype_of(*method.holder)) return true;
      skipped = {};
      if (is_hidden_frame(method)) hidden_top = frame;
    }
    if (!is_hidden_frame(method)) trace.add(frame);
    return trace.entries.size() < kMaxBacktraceDepth;
  });
  depth = static_cast<i32>(trace.entries.size());
  if (hidden_top) trace.entries.emplace_back(id_of(*hidden_top->method), 0);
  return trace;
}

Array* new_backtrace(Thread& thread, const CapturedTrace& trace) {
  Array* entries = new_array(thread, primitive_array_class(Kind::Long), static_cast<i32>(trace.entries.size()));
  std::ranges::copy(trace.entries, entries->data<TraceEntry>());
  if (trace.unloadable.empty()) return entries;
  const HandleScope scope{thread};
  const Handle held = thread.hold(entries);
  Array* parts = new_array(thread, array_of(thread, object_class()), static_cast<i32>(trace.unloadable.size() + 1));
  parts->set(0, held.get());
  for (i32 i = 1; i < parts->length; ++i) parts->set(i, trace.unloadable[i - 1]->mirror());
  return parts;
}

std::span<TraceEntry> backtrace_entries(Object* throwable) {
  Array* array = throwable_backtrace.get(throwable);
  if (array == nullptr) return {};
  if (array->type().layout == Layout::ReferenceArray) array = static_cast<Array*>(array->get(0));
  return array->elements<TraceEntry>();
}

Object* fill_throwable(Thread& thread, Handle throwable) {
  fill_in_stack_trace(thread, throwable);
  return throwable.get();
}

i32 source_line(const Method& method, u16 bci) {
  constexpr i32 kNativeLine = -2;
  const auto code = code_attribute(method.holder->pool, method.attributes);
  return code ? line_number(method.holder->pool, *code, bci) : kNativeLine;
}

}  // namespace

void fill_stack_trace_element(Thread& thread, Handle element, TraceEntry entry) {
  static KnownField<Object*> class_object{kElement, "declaringClassObject"};
  static KnownField<Object*> class_name{kElement, "declaringClass"};
  static KnownField<Object*> method_name{kElement, "methodName"};
  static KnownField<Object*> file_name{kElement, "fileName"};
  static KnownField<i32> line{kElement, "lineNumber"};
  static KnownField<Object*> element_loader{kElement, "classLoaderName"};
  static KnownField<Object*> element_module{kElement, "moduleName"};
  static KnownField<Object*> element_version{kElement, "moduleVersion"};
  static KnownField<Object*> loader_name{"java/lang/ClassLoader", "name"};
  const auto put_text = [&](KnownField<Object*>& field, std::string_view text) {
    Object* string = text.empty() ? nullptr : new_interned_string(thread, text);
    field.set(element.get(), string);
  };

  // Copied first, because the class may be revoked at any safepoint.
  const Class& type = entry.type();
  const Method* method = entry.method();
  const std::string name{method == nullptr ? "<unloaded>" : method->name};
  const std::string file{method == nullptr ? "" : source_file(type.pool, type.attributes).value_or("")};
  line.set(element.get(), method == nullptr ? -1 : source_line(*method, entry.bci));
  class_object.set(element.get(), type.mirror());
  if (Object* loader = type.loader->object()) element_loader.set(element.get(), loader_name.get(loader));

  put_text(class_name, type.java_name());
  put_text(method_name, name);
  put_text(file_name, file);
  put_text(element_module, type.package->module->name);
  put_text(element_version, type.package->module->version);
}

Builtins throwable_builtins() {
  static constexpr std::array kTable{bind<fill_throwable>("fillInStackTrace", "(I)Ljava/lang/Throwable;")};
  return kTable;
}

JARHOST_EXPORT void JVM_FillInStackTrace(JNIEnv* env, jobject throwable) {
  enter_vm(env, [&](Thread& thread) { fill_in_stack_trace(thread, handle_of(throwable)); });
}

JARHOST_EXPORT void JVM_InitStackTraceElementArray(JNIEnv* env, jobjectArray elements, jobject throwable) {
  enter_vm(env, [&](Thread& thread) {
    const Handle array = handle_of(elements);
    const std::span<TraceEntry> stored = backtrace_entries(non_null(thread, object_of(throwable)));
    if (non_null(thread, array.array())->length > std::ssize(stored)) raise(thread, JavaError::IndexOutOfBounds);
    // Another thread may give the throwable a new backtrace meanwhile.
    thread.hold(throwable_backtrace.get(object_of(throwable)));
    const std::vector<TraceEntry> entries{stored.begin(), stored.end()};
    for (i32 i = 0; i < array.array()->length; ++i) {
      const HandleScope scope{thread};
      fill_stack_trace_element(thread, thread.hold(non_null(thread, array.array()->get(i))), entries[i]);
    }
  });
}

JARHOST_EXPORT jstring JVM_GetExtendedNPEMessage(JNIEnv* env, jthrowable throwable) {
  return enter_vm<jstring>(env, [&](Thread& thread) -> Object* {
    const std::span<TraceEntry> entries = backtrace_entries(object_of(throwable));
    if (entries.empty() || std::ssize(entries) != throwable_depth.get(object_of(throwable))) return nullptr;
    const Method* method = entries[0].method();
    const auto code = method == nullptr ? std::nullopt : code_attribute(method->holder->pool, method->attributes);
    if (!code) return nullptr;
    const auto message =
        null_pointer_message(method->holder->pool, *code, method->descriptor, method->is_static(), entries[0].bci);
    return message ? new_string(thread, *message) : nullptr;
  });
}

}  // namespace natives

void fill_in_stack_trace(Thread& thread, Handle throwable) {
  using namespace natives;
  throwable_backtrace.set(throwable.get(), nullptr);
  throwable_depth.set(throwable.get(), 0);
  i32 depth = 0;
  const CapturedTrace trace = capture_for_throwable(thread, throwable->type(), depth);
  try {
    Array* backtrace = new_backtrace(thread, trace);
    throwable_backtrace.set(throwable.get(), backtrace);
    throwable_depth.set(throwable.get(), depth);
  } catch (const JavaThrow&) {
    if (!pending_is(thread, JavaError::OutOfMemory)) throw;
    thread.take_exception();
  }
}

StackSnapshot snapshot_stack(Thread& thread, Thread& target, i32 max_depth) {
  natives::CapturedTrace trace;
  for_each_activation(target, [&](const Activation& frame) {
    if (std::ssize(trace.entries) == max_depth) return false;
    trace.add(frame);
    return true;
  });
  for (const Class* type : trace.unloadable) thread.hold(type->mirror());
  return std::move(trace.entries);
}

Object* stack_trace_elements(Thread& thread, const StackSnapshot& stack) {
  using namespace natives;
  static KnownClass element_class{kElement};
  return map_to_array(thread, element_class(thread), stack, [&](TraceEntry entry) {
    const Handle element = thread.hold(new_object(thread, element_class(thread)));
    fill_stack_trace_element(thread, element, entry);
    return element.get();
  });
}

}  // namespace jarhost::vm
