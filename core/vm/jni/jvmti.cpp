// The part of JVMTI that needs no capability and looks at classes, members and stacks. Every other function answers
// JVMTI_ERROR_NOT_AVAILABLE.
#include <jvmti.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "core/vm/heap/heap.hpp"
#include "core/vm/jdk/java_threads.hpp"
#include "core/vm/jni/jni_state.hpp"
#include "core/vm/jni/jni_table.hpp"
#include "core/vm/jni/member_ids.hpp"
#include "core/vm/jni/native_calls.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/runtime/frames.hpp"
#include "core/vm/runtime/monitors.hpp"

namespace jarhost::vm {
namespace {

// Never freed, so that posting an event takes no lock.
struct Agent : jvmtiEnv {
  Agent* next = nullptr;
  std::atomic<jvmtiEventClassPrepare> on_class_prepare = nullptr;
  std::atomic<bool> wants_class_prepare = false;
};
std::atomic<Agent*> first_agent = nullptr;

// Makes a JVMTI function of `Function(thread, arguments...)`, which runs in Java state, and may throw a jvmtiError.
template <auto Function, class... Args>
void install_query(jvmtiError (*&slot)(jvmtiEnv*, Args...)) {
  slot = [](jvmtiEnv* /*env*/, Args... arguments) {
    Thread* thread = current_thread();
    if (thread == nullptr) return JVMTI_ERROR_UNATTACHED_THREAD;
    const EnsureInJava in_java{*thread};
    try {
      Function(*thread, arguments...);
    } catch (const jvmtiError& error) {
      return error;
    } catch (const JavaThrow&) {
      thread->take_exception();
      return JVMTI_ERROR_OUT_OF_MEMORY;
    }
    return JVMTI_ERROR_NONE;
  };
}

[[noreturn]] void refuse(jvmtiError error) { throw error; }

template <class T>
T& required(T* out) {
  if (out == nullptr) refuse(JVMTI_ERROR_NULL_POINTER);
  return *out;
}

template <class T>
void hand_over(Thread& thread, const std::vector<T>& values, jint* count, T** out) {
  required(count) = static_cast<jint>(values.size());
  T*& array = required(out);
  array = static_cast<T*>(allocate_for_native(thread, std::span{values}.size_bytes(), nullptr));
  std::ranges::copy(values, array);
}

void hand_over(Thread& thread, std::optional<std::string_view> text, char** out) {
  if (out == nullptr) return;
  *out = nullptr;
  if (!text) return;
  *out = static_cast<char*>(allocate_for_native(thread, text->size() + 1, nullptr));
  (*out)[text->copy(*out, text->size())] = '\0';
}

Class& agent_class(jclass reference) {
  Object* mirror = object_of(reference);
  if (mirror == nullptr || mirror->type().layout != Layout::Mirror) refuse(JVMTI_ERROR_INVALID_CLASS);
  return class_of_mirror(mirror);
}

const Method& agent_method(jmethodID id) {
  const Method* method = id == nullptr ? nullptr : method_at(std::bit_cast<MethodId>(id));
  if (method == nullptr) refuse(JVMTI_ERROR_INVALID_METHODID);
  return *method;
}

const Field& agent_field(jfieldID id) {
  const FieldId field = FieldId::from(id);
  if (id == nullptr || field.index >= field.holder().fields.size()) refuse(JVMTI_ERROR_INVALID_FIELDID);
  return field.holder().fields[field.index];
}

jclass local_mirror(Thread& thread, const Class& type) {
  return static_cast<jclass>(new_local_ref(thread, type.mirror()));
}

void get_loaded_classes(Thread& thread, jint* count, jclass** out) {
  std::vector<jclass> classes;
  for_each_loader([&](Loader& loader) {
    const std::lock_guard lock{loader.mutex};
    for (const Class* type : loader.classes) {
      if (type->mirror() != nullptr && !type->is_primitive() && !type->is_revoked())
        classes.push_back(local_mirror(thread, *type));
    }
  });
  hand_over(thread, classes, count, out);
}

void get_class_signature(Thread& thread, jclass mirror, char** signature, char** generic) {
  const Class& type = agent_class(mirror);
  std::string descriptor = type.descriptor();
  if (const std::size_t suffix = descriptor.rfind("+0x"); type.has(kHiddenClass) && suffix != std::string::npos)
    descriptor[suffix] = '.';
  hand_over(thread, descriptor, signature);
  hand_over(thread, generic == nullptr ? std::nullopt : generic_signature(type.pool, type.attributes), generic);
}

void get_class_status(Thread& /*thread*/, jclass mirror, jint* status) {
  const Class& type = agent_class(mirror);
  required(status);
  constexpr jint kLinked = JVMTI_CLASS_STATUS_VERIFIED | JVMTI_CLASS_STATUS_PREPARED;
  switch (type.state.load()) {
    case ClassState::Loaded: *status = 0; break;
    case ClassState::Linked:
    case ClassState::Initializing: *status = kLinked; break;
    case ClassState::Initialized: *status = kLinked | JVMTI_CLASS_STATUS_INITIALIZED; break;
    case ClassState::Failed:
    case ClassState::Revoked: *status = kLinked | JVMTI_CLASS_STATUS_ERROR; break;
  }
  if (type.is_array()) *status = JVMTI_CLASS_STATUS_ARRAY;
  if (type.is_primitive()) *status = JVMTI_CLASS_STATUS_PRIMITIVE;
}

void get_class_loader(Thread& thread, jclass mirror, jobject* loader) {
  required(loader) = new_local_ref(thread, agent_class(mirror).loader->object());
}

void get_class_fields(Thread& thread, jclass mirror, jint* count, jfieldID** out) {
  const Class& type = agent_class(mirror);
  if (!type.fields.empty() && type.state == ClassState::Loaded) refuse(JVMTI_ERROR_CLASS_NOT_PREPARED);
  std::vector<jfieldID> fields;
  for (const Field& field : type.fields) {
    if (!field.has(kInjected)) fields.push_back(jni_id_of(thread, field));
  }
  hand_over(thread, fields, count, out);
}

void hand_over_names(Thread& thread, const Member& member, char** name, char** descriptor, char** generic) {
  hand_over(thread, member.name, name);
  hand_over(thread, member.descriptor, descriptor);
  hand_over(thread, generic == nullptr ? std::nullopt : generic_signature(member.holder->pool, member.attributes),
            generic);
}

void get_field_name(Thread& thread, jclass /*mirror*/, jfieldID id, char** name, char** descriptor, char** generic) {
  hand_over_names(thread, agent_field(id), name, descriptor, generic);
}

void get_field_modifiers(Thread& /*thread*/, jclass /*mirror*/, jfieldID id, jint* modifiers) {
  required(modifiers) = agent_field(id).flags;
}

void get_method_name(Thread& thread, jmethodID id, char** name, char** descriptor, char** generic) {
  hand_over_names(thread, agent_method(id), name, descriptor, generic);
}

void get_method_class(Thread& thread, jmethodID id, jclass* holder) {
  required(holder) = local_mirror(thread, *agent_method(id).holder);
}

void get_object_hash(Thread& thread, jobject object, jint* hash) {
  if (object_of(object) == nullptr) refuse(JVMTI_ERROR_INVALID_OBJECT);
  required(hash) = identity_hash(thread, object_of(object));
}

void get_current_thread(Thread& thread, jthread* current) {
  required(current) = new_local_ref(thread, thread.object());
}

void get_all_threads(Thread& thread, jint* count, jthread** out) {
  std::vector<jthread> threads;
  {
    const std::lock_guard lock{thread_list_mutex()};
    for (const Thread* other : live_java_threads()) threads.push_back(new_local_ref(thread, other->object()));
  }
  hand_over(thread, threads, count, out);
}

void get_stack_trace(Thread& thread, jthread target, jint start, jint capacity, jvmtiFrameInfo* out, jint* count) {
  if (capacity < 0) refuse(JVMTI_ERROR_ILLEGAL_ARGUMENT);
  static KnownClass thread_class{"java/lang/Thread"};
  if (target != nullptr && !thread_class.has_instance(object_of(target))) refuse(JVMTI_ERROR_INVALID_THREAD);
  const bool own = target == nullptr || object_of(target) == thread.object();
  std::optional<StoppedWorld> stopped;
  if (!own) stopped.emplace(thread);
  Thread* walked = own ? &thread : thread_of(object_of(target));
  if (walked == nullptr) refuse(JVMTI_ERROR_THREAD_NOT_ALIVE);
  std::vector<jvmtiFrameInfo> frames;
  for_each_activation(*walked, [&](const Activation& activation) {
    frames.push_back({jni_id_of(*activation.method), activation.bci()});
    return start < 0 || std::ssize(frames) < i64{start} + capacity;
  });
  const i64 first = start < 0 ? std::ssize(frames) + start : start;
  if (start != 0 && (first < 0 || first >= std::ssize(frames))) refuse(JVMTI_ERROR_ILLEGAL_ARGUMENT);
  required(count) = static_cast<jint>(std::min<i64>(capacity, std::ssize(frames) - first));
  std::copy_n(frames.begin() + first, *count, &required(out));
}

void force_collection(Thread& thread) { collect_fully(thread, "JvmtiEnv ForceGarbageCollection"); }

jvmtiError set_event_mode(jvmtiEnv* env, jvmtiEventMode mode, jvmtiEvent event, jthread only_thread, ...) {
  if (event != JVMTI_EVENT_CLASS_PREPARE || only_thread != nullptr) return JVMTI_ERROR_NOT_AVAILABLE;
  static_cast<Agent*>(env)->wants_class_prepare = mode == JVMTI_ENABLE;
  return JVMTI_ERROR_NONE;
}

jvmtiError set_event_callbacks(jvmtiEnv* env, const jvmtiEventCallbacks* given, jint size) {
  if (size < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  jvmtiEventCallbacks callbacks{};
  if (given != nullptr) std::memcpy(&callbacks, given, std::min<std::size_t>(size, sizeof callbacks));
  static_cast<Agent*>(env)->on_class_prepare = callbacks.ClassPrepare;
  return JVMTI_ERROR_NONE;
}

jvmtiInterface_1_ make_jvmti_table() {
  std::array<jvmtiError (*)(), sizeof(jvmtiInterface_1_) / sizeof(void*)> unavailable{};
  unavailable.fill([] { return JVMTI_ERROR_NOT_AVAILABLE; });
  auto table = std::bit_cast<jvmtiInterface_1_>(unavailable);
  table.Deallocate = [](jvmtiEnv* /*env*/, unsigned char* memory) {
    std::free(memory);
    return JVMTI_ERROR_NONE;
  };
  table.DisposeEnvironment = [](jvmtiEnv* env) { return set_event_callbacks(env, nullptr, 0); };
  table.SetEventCallbacks = set_event_callbacks;
  table.SetEventNotificationMode = set_event_mode;
  install_query<get_loaded_classes>(table.GetLoadedClasses);
  install_query<get_class_signature>(table.GetClassSignature);
  install_query<get_class_status>(table.GetClassStatus);
  install_query<get_class_loader>(table.GetClassLoader);
  install_query<get_class_fields>(table.GetClassFields);
  install_query<get_field_name>(table.GetFieldName);
  install_query<get_field_modifiers>(table.GetFieldModifiers);
  install_query<get_method_name>(table.GetMethodName);
  install_query<get_method_class>(table.GetMethodDeclaringClass);
  install_query<get_object_hash>(table.GetObjectHashCode);
  install_query<get_current_thread>(table.GetCurrentThread);
  install_query<get_all_threads>(table.GetAllThreads);
  install_query<get_stack_trace>(table.GetStackTrace);
  install_query<force_collection>(table.ForceGarbageCollection);
  return table;
}

}  // namespace

jint new_jvmti_environment(void** environment, jint version) {
  static const jvmtiInterface_1_ table = make_jvmti_table();
  if ((version & JVMTI_VERSION_MASK_MAJOR) > (jint{JVMTI_VERSION} & JVMTI_VERSION_MASK_MAJOR)) return JNI_EVERSION;
  auto* agent = new Agent{{&table}, first_agent.load()};
  while (!first_agent.compare_exchange_weak(agent->next, agent)) {
  }
  *environment = agent;
  return JNI_OK;
}

void post_class_prepare(Thread& thread, Class& type) {
  for (Agent* agent = first_agent.load(); agent != nullptr; agent = agent->next) {
    const jvmtiEventClassPrepare callback = agent->on_class_prepare;
    if (callback == nullptr || !agent->wants_class_prepare) continue;
    const NativeCallFrame frame{thread};
    jthread current = new_local_ref(thread, thread.object());
    jclass mirror = local_mirror(thread, type);
    {
      const InNative in_native{thread};
      callback(agent, env_of(thread), current, mirror);
    }
    thread.take_exception();
  }
}

}  // namespace jarhost::vm
