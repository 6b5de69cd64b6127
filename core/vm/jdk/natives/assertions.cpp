// -ea and its relatives, for Class and ClassLoader.

#include <algorithm>
#include <vector>

#include "core/vm/base/options.hpp"
#include "core/vm/jdk/natives/support.hpp"

namespace jarhost::vm::natives {
namespace {

constexpr const char* kDirectives = "java/lang/AssertionStatusDirectives";

std::optional<bool> assertion_rule_for(std::string_view name, bool is_package) {
  std::optional<bool> last;
  for (const AssertionRule& rule : vm_options.assertion_rules) {
    if (rule.is_package == is_package && rule.name == name) last = rule.enabled;
  }
  return last;
}

// The most specific rule decides.
bool assertions_enabled(const Class& type) {
  std::string name = vm_options.assertion_rules.empty() ? "" : type.java_name();
  if (const auto rule = assertion_rule_for(name, false)) return *rule;
  do {
    const std::size_t dot = name.rfind('.');
    name.resize(dot == std::string::npos ? 0 : dot);
    if (const auto rule = assertion_rule_for(name, true)) return *rule;
  } while (name.find('.') != std::string::npos);
  return type.loader->is_boot() ? vm_options.system_assertions : vm_options.user_assertions;
}

void list_assertion_rules(Thread& thread, Handle directives, bool packages) {
  std::vector<std::string_view> names;
  std::vector<u8> enabled;
  for (const AssertionRule& rule : vm_options.assertion_rules) {
    if (rule.is_package != packages) continue;
    names.emplace_back(rule.name);
    enabled.push_back(rule.enabled ? 1 : 0);
  }
  const Array* name_array = string_array(thread, names);
  directives->set_ref_at(known_field_offset(kDirectives, packages ? "packages" : "classes"), name_array);
  Array* flags = new_array(thread, primitive_array_class(Kind::Boolean), static_cast<i32>(enabled.size()));
  std::ranges::copy(enabled, flags->data<u8>());
  directives->set_ref_at(known_field_offset(kDirectives, packages ? "packageEnabled" : "classEnabled"), flags);
}

}  // namespace

JARHOST_EXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv* env, jclass, jclass mirror) {
  return enter_vm<jboolean>(
      env, [&](Thread&) { return has_class_file(class_of(mirror)) && assertions_enabled(class_of(mirror)); });
}

JARHOST_EXPORT jobject JVM_AssertionStatusDirectives(JNIEnv* env, jclass) {
  return enter_vm<jobject>(env, [](Thread& thread) {
    static KnownClass type{kDirectives};
    const Handle directives = thread.hold(new_object(thread, type(thread)));
    list_assertion_rules(thread, directives, false);
    list_assertion_rules(thread, directives, true);
    directives->at<bool>(known_field_offset(kDirectives, "deflt")) = vm_options.user_assertions;
    return directives.get();
  });
}

}  // namespace jarhost::vm::natives
