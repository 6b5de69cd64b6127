// Local, global and weak references; monitors; and each thread's share of JNI.
#include <algorithm>
#include <memory>

#include "core/vm/control/owned_libraries.hpp"
#include "core/vm/heap/global_roots.hpp"
#include "core/vm/jni/jni_state.hpp"
#include "core/vm/jni/jni_table.hpp"
#include "core/vm/jni/native_calls.hpp"
#include "core/vm/runtime/frames.hpp"
#include "core/vm/runtime/monitors.hpp"

namespace jarhost::vm {
namespace {

void delete_local_ref(JNIEnv* env, jobject reference) {
  Thread& thread = thread_of(env);
  Ref* cell = handle_of(reference).cell();
  // Null, or an argument, which lies in the method's frame.
  if (cell < thread.handle_base || cell >= thread.handle_top) return;
  const EnsureInJava in_java{thread};
  JniState& state = jni_state_of(thread);
  if (std::exchange(*cell, Ref::Null) == Ref::Null || cell < state.frame.base) return;
  if (cell + 1 == thread.handle_top) {
    thread.handle_top = cell;
  } else {
    state.free_cells.push_back(cell);
  }
}

jint ensure_local_capacity(JNIEnv* env, jint capacity) {
  if (capacity >= 0 && capacity <= thread_of(env).handle_limit - thread_of(env).handle_top) return JNI_OK;
  enter_vm(env, [](Thread& thread) { raise(thread, JavaError::OutOfMemory, "Too many JNI local references"); });
  return JNI_ERR;
}

jint push_local_frame(JNIEnv* env, jint capacity) {
  if (ensure_local_capacity(env, capacity) != JNI_OK) return JNI_ERR;
  JniState& state = jni_state_of(thread_of(env));
  state.pushed_frames.push_back(state.frame);
  state.frame.base = thread_of(env).handle_top;
  state.frame.first_free_cell = state.free_cells.size();
  return JNI_OK;
}

jobject pop_local_frame(JNIEnv* env, jobject result) {
  Thread& thread = thread_of(env);
  JniState& state = jni_state_of(thread);
  if (state.pushed_frames.size() == state.frame.first_pushed) return result;
  const EnsureInJava in_java{thread};
  Object* survivor = object_of(result);
  thread.handle_top = state.frame.base;
  state.free_cells.resize(state.frame.first_free_cell);
  state.frame = state.pushed_frames.back();
  state.pushed_frames.pop_back();
  return new_local_ref(thread, survivor);
}

template <Ref* (*NewRoot)(Object*)>
jobject new_root_ref(JNIEnv* env, jobject reference) {
  return enter_vm<jobject>(env, [&](Thread& /*thread*/) {
    Object* object = object_of(reference);
    return object == nullptr ? nullptr : reinterpret_cast<jobject>(NewRoot(object));
  });
}

template <void (*DeleteRoot)(Ref*)>
void delete_root_ref(JNIEnv* env, jobject reference) {
  if (reference != nullptr) enter_vm(env, [&](Thread& /*thread*/) { DeleteRoot(handle_of(reference).cell()); });
}

// A handle, an argument in a frame (whose stack follows the handles), or a static method's class.
bool is_local_cell(const Thread& thread, const Ref* cell) {
  const Method* running = thread.top_frame->method;
  return (cell >= thread.handle_base && cell < thread.handle_top) ||
         (cell >= thread.handle_limit && static_cast<const void*>(cell) < thread.top_frame->next()) ||
         (running != nullptr && cell == &running->holder->mirror_ref);
}

jobjectRefType get_object_ref_type(JNIEnv* env, jobject reference) {
  return enter_vm<jobjectRefType>(env, [cell = handle_of(reference).cell()](Thread& thread) {
    if (is_global_root(cell)) return JNIGlobalRefType;
    if (is_weak_root(cell)) return JNIWeakGlobalRefType;
    return is_local_cell(thread, cell) ? JNILocalRefType : JNIInvalidRefType;
  });
}

jint jni_monitor_enter(JNIEnv* env, jobject object) {
  const bool entered = enter_vm<bool>(env, [&](Thread& thread) {
    const Handle held = thread.hold(non_null(thread, object_of(object)));
    enter_monitor(thread, held.get());
    jni_state_of(thread).entered_monitors.push_back(new_global_root(held.get()));
    return true;
  });
  return entered ? JNI_OK : JNI_ERR;
}

jint jni_monitor_exit(JNIEnv* env, jobject object) {
  const bool left = enter_vm<bool>(env, [&](Thread& thread) {
    exit_monitor(thread, non_null(thread, object_of(object)));
    std::vector<Ref*>& entered = jni_state_of(thread).entered_monitors;
    const auto found =
        std::find_if(entered.rbegin(), entered.rend(), [&](Ref* cell) { return decode(*cell) == object_of(object); });
    if (found != entered.rend()) {
      delete_global_root(*found);
      entered.erase(std::next(found).base());
    }
    return true;
  });
  return left ? JNI_OK : JNI_ERR;
}

JNINativeInterface_ make_jni_table() {
  JNINativeInterface_ table{};
  table.GetVersion = [](JNIEnv* /*env*/) -> jint { return JNI_VERSION_10; };
  table.GetJavaVM = [](JNIEnv* /*env*/, JavaVM** vm) -> jint {
    *vm = java_vm();
    return JNI_OK;
  };
  for (const auto add : {add_reference_functions, add_class_functions, add_exception_functions, add_call_functions,
                         add_field_functions, add_string_functions, add_array_functions}) {
    add(table);
  }
  return table;
}

// Not a lambda, whose return address would be that of its own thunk unless the compiler inlines it.
jobject new_global_ref(JNIEnv* env, jobject reference) {
  jobject global = new_root_ref<new_global_root>(env, reference);
  if (global != nullptr) note_global_reference(handle_of(global).cell(), __builtin_return_address(0));
  return global;
}

}  // namespace

jobject new_local_ref(Thread& thread, Object* object) {
  JniState& state = jni_state_of(thread);
  if (object == nullptr || state.free_cells.size() == state.frame.first_free_cell) {
    return reinterpret_cast<jobject>(thread.hold(object).cell());
  }
  Ref* cell = state.free_cells.back();
  state.free_cells.pop_back();
  *cell = encode(object);
  return reinterpret_cast<jobject>(cell);
}

void add_reference_functions(JNINativeInterface_& table) {
  table.NewLocalRef = [](JNIEnv* env, jobject reference) {
    return enter_vm<jobject>(env, [&](Thread& /*thread*/) { return object_of(reference); });
  };
  table.IsSameObject = [](JNIEnv* env, jobject one, jobject other) {
    return enter_vm<jboolean>(env, [&](Thread& /*thread*/) { return object_of(one) == object_of(other); });
  };
  table.DeleteLocalRef = delete_local_ref;
  table.EnsureLocalCapacity = ensure_local_capacity;
  table.PushLocalFrame = push_local_frame;
  table.PopLocalFrame = pop_local_frame;
  table.NewGlobalRef = new_global_ref;
  table.DeleteGlobalRef = [](JNIEnv* env, jobject reference) {
    forget_global_reference(handle_of(reference).cell());
    delete_root_ref<delete_global_root>(env, reference);
  };
  table.NewWeakGlobalRef = new_root_ref<new_weak_root>;
  table.DeleteWeakGlobalRef = delete_root_ref<delete_weak_root>;
  table.GetObjectRefType = get_object_ref_type;
  table.MonitorEnter = jni_monitor_enter;
  table.MonitorExit = jni_monitor_exit;
}

void attach_jni(Thread& thread) {
  static const JNINativeInterface_ table = make_jni_table();
  thread.jni_functions = &table;
  thread.jni_state = new JniState;
}

void detach_jni(Thread& thread) {
  const std::unique_ptr<JniState> state{static_cast<JniState*>(std::exchange(thread.jni_state, nullptr))};
  if (!state) return;
  state->release_critical_down_to(0);
  for (Ref* cell : state->entered_monitors) {
    try_exit_monitor(thread, decode(*cell));
    delete_global_root(cell);
  }
}

}  // namespace jarhost::vm
