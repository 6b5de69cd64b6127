#include "core/host/unloading/tidy.hpp"

#include <algorithm>
#include <map>

#include "core/host/running/calls.hpp"
#include "core/host/support/text.hpp"
#include "core/host/unloading/object_walk.hpp"

namespace jarhost::host {
namespace {

struct WatchedClass {
  std::atomic<jobject> type = nullptr;
  std::atomic<bool> initialized = false;
};

// Filled once, then only read; by signature, and by the rule's place in the table.
auto& watched_by_signature = *new std::map<std::string, WatchedClass, std::less<>>;
auto& watched_by_rule = *new std::vector<WatchedClass*>;

void JNICALL on_class_prepare(jvmtiEnv* tool, JNIEnv* env, jthread /*thread*/, jclass type) {
  char* signature = nullptr;
  if (tool->GetClassSignature(type, &signature, nullptr) != JVMTI_ERROR_NONE) return;
  const auto watched = watched_by_signature.find(std::string_view(signature));
  tool->Deallocate(reinterpret_cast<unsigned char*>(signature));
  if (watched != watched_by_signature.end() && watched->second.type == nullptr && owner_of_class(type) == kNoPlugin) {
    watched->second.type = env->NewGlobalRef(type);
  }
}

}  // namespace

void set_up_tidying() {
  const Frame frame;
  for (const TidyRule& rule : tidy_rules()) {
    watched_by_rule.push_back(&watched_by_signature[fmt::format("L{};", rule.class_name)]);
  }
  jvmtiEventCallbacks callbacks{};
  callbacks.ClassPrepare = on_class_prepare;
  jvmti()->SetEventCallbacks(&callbacks, sizeof callbacks);
  jvmti()->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_CLASS_PREPARE, nullptr);
  for (const Ref type : loaded_classes()) on_class_prepare(jvmti(), jni(), nullptr, type.as_class());
}

Ref class_of_rule(const TidyRule& rule) {
  WatchedClass& watched = *watched_by_rule.at(static_cast<std::size_t>(&rule - tidy_rules().data()));
  const Ref type = watched.type.load();
  if (type && !watched.initialized && is_initialized(type)) watched.initialized = true;
  return watched.initialized ? Ref(watched.type.load()) : Ref();
}

std::vector<UnloadAction> Tidying::run() {
  for (const TidyRule& rule : tidy_rules()) {
    const Ref type = class_of_rule(rule);
    if (!type) continue;
    try {
      const Frame frame;
      rule.apply(*this, rule, type);
    } catch (const Error& error) {
      // The rules know the inside of JDK 17; on a later one, or with the heap full, the others must still run.
      log(Level::Debug, "could not tidy {} for {}: {}", rule.kind, instance_->title(), error.what());
    }
  }
  return std::move(actions_);
}

bool Tidying::owns(Ref object, int depth) const { return nearest_owner(object, depth) == plugin(); }

void Tidying::note(std::string_view verb, const TidyRule& rule, std::string_view detail) {
  constexpr std::ptrdiff_t kMostOfAKind = 20;
  const auto alike = std::ranges::count_if(
      actions_, [&](const UnloadAction& action) { return action.verb == verb && action.kind == rule.kind; });
  if (alike > kMostOfAKind) return;
  actions_.push_back(
      {std::string(verb), rule.kind, alike == kMostOfAKind ? "and more" : printable(detail.substr(0, 200))});
}

void Tidying::call_guarded(Ref object, const char* name, const char* signature, Ref argument) {
  if (hung_) return;  // One deadline is all that an unload waits.
  try {
    call_apart(instance_, fmt::format("{}() while it was being unloaded", name),
               [target = std::make_shared<Global>(object), value = std::make_shared<Global>(argument), name,
                signature] { target->ref().call(name, signature, value->ref()); });
  } catch (const Error& error) {
    hung_ = error.kind() == ErrorKind::Timeout;
  }
}

}  // namespace jarhost::host
