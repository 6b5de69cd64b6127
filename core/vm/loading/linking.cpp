#include "core/vm/loading/linking.hpp"

#include "core/vm/base/options.hpp"
#include "core/vm/jdk/builtins.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/jni/native_calls.hpp"
#include "core/vm/loading/access.hpp"
#include "core/vm/loading/class_space.hpp"
#include "core/vm/loading/constraints.hpp"
#include "core/vm/loading/descriptions.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/loading/lookup.hpp"
#include "core/vm/loading/modules.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/verifier/verifier.hpp"

namespace jarhost::vm {
namespace {

class LoadedHierarchy final : public ClassHierarchy {
 public:
  LoadedHierarchy(Thread& thread, Class& type) : thread_(thread), type_(type) {}

  std::optional<bool> is_interface(std::string_view name) override {
    const Class* type = load(name);
    return type == nullptr ? std::nullopt : std::optional{type->is_interface()};
  }
  std::optional<std::string_view> superclass_name(std::string_view name) override {
    const Class* type = load(name);
    if (type == nullptr) return std::nullopt;
    return type->super == nullptr ? std::string_view{} : type->super->name;
  }
  std::optional<bool> is_subclass(std::string_view name, std::string_view ancestor) override {
    const Class* above = load(ancestor);
    const Class* below = above == nullptr ? nullptr : load(name);
    return below == nullptr ? std::nullopt : std::optional{below->is_subtype_of(*above)};
  }
  bool is_protected_in_other_package(std::string_view owner, std::string_view name,
                                     std::string_view descriptor) override {
    const Class* super = type_.super;
    while (super != nullptr && super->name != owner) super = super->super;
    if (super == nullptr) return false;
    const Member* member = descriptor[0] == '(' ? static_cast<Member*>(find_method(*super, name, descriptor))
                                                : find_field(*super, name, descriptor);
    return member != nullptr && member->is(kAccProtected) && !in_same_package(type_, *member->holder);
  }

 private:
  Class* load(std::string_view name) {
    if (name == type_.name) return &type_;
    try {
      return &load_class(thread_, *type_.loader, name);
    } catch (const JavaThrow&) {
      return nullptr;
    }
  }

  Thread& thread_;
  Class& type_;
};

bool needs_verifying(const Class& type) {
  if (type.has(kMagicAccessor)) return false;
  return type.loader->is_trusted ? vm_options.verify_jdk : vm_options.verify;
}

// A descriptor cannot name a hidden class, so the verifier must not take one that has its old name for it. Returns the
// bytes that `file` now refers to, in which the class's own constants have its real name.
std::vector<u8> rename_hidden_class(ClassFile& file, std::string_view name) {
  const ConstantPoolView pool = file.pool();
  const std::size_t added = pool.size();
  std::vector<u8> bytes{file.bytes.begin(), file.bytes.end()};
  for (std::size_t index = 1; index < added; ++index) {
    if (pool.tag(index) != ConstantTag::Class || pool.class_name(index) != file.name()) continue;
    bytes[pool.offsets[index] + 1] = static_cast<u8>(added >> 8);
    bytes[pool.offsets[index] + 2] = static_cast<u8>(added);
  }
  file.constant_offsets.push_back(static_cast<u32>(bytes.size()));
  bytes.insert(bytes.end(),
               {static_cast<u8>(ConstantTag::Utf8), static_cast<u8>(name.size() >> 8), static_cast<u8>(name.size())});
  bytes.insert(bytes.end(), name.begin(), name.end());
  file.bytes = bytes;
  return bytes;
}

void verify(Thread& thread, Class& type) {
  auto parsed = parse_class_file(type.class_bytes, {.trusted = true, .enable_preview = vm_options.enable_preview});
  const std::vector<u8> renamed =
      type.has(kHiddenClass) ? rename_hidden_class(std::get<ClassFile>(parsed), type.name) : std::vector<u8>{};
  LoadedHierarchy hierarchy{thread, type};
  const std::optional<VerifyFailure> failure = verify_class(std::get<ClassFile>(parsed), hierarchy);
  if (!failure) return;
  raise_if_pending(thread);
  raise(thread, failure->kind == VerifyFailure::Kind::Verify ? JavaError::Verify : JavaError::ClassFormat,
        failure->message);
}

void constrain_override(Thread& thread, const Class& type, const Method& selected, const Method& overridden) {
  const std::string_view clash =
      impose_constraints(selected.descriptor, *selected.holder->loader, *overridden.holder->loader);
  if (clash.empty()) return;
  const Class& lower = *selected.holder;
  const Class& upper = *overridden.holder;
  const std::string disagreement =
      fmt::format("have different Class objects for the type {} used in the signature", source_type_name(clash));
  raise(
      thread, JavaError::Linkage,
      upper.is_interface() && &lower != &type
          ? fmt::format("loader constraint violation in interface itable initialization for class {}: when selecting "
                        "method '{}' the class loader {} for super interface {}, and the class loader {} of the "
                        "selected method's {}, {} {} ({}; {})",
                        type.java_name(), describe(overridden), describe_loader(*upper.loader), upper.java_name(),
                        describe_loader(*lower.loader), kind_word(lower), lower.java_name(), disagreement,
                        describe_lineage(upper), describe_lineage(lower))
          : fmt::format("loader constraint violation for class {}: when selecting overriding method '{}' the class "
                        "loader {} of the selected method's type {}, and the class loader {} for its super type {} {} "
                        "({}; {})",
                        type.java_name(), describe(selected), describe_loader(*lower.loader), lower.java_name(),
                        describe_loader(*upper.loader), upper.java_name(), disagreement, describe_lineage(lower),
                        describe_lineage(upper)));
}

// Whether a descriptor names any class that two loaders could disagree on.
bool names_open_class(std::string_view descriptor) {
  const auto is_open = [](std::string_view type) {
    type.remove_prefix(type.find_first_not_of('['));
    return type[0] == 'L' && !type.starts_with("Ljava/");
  };
  for (const std::string_view parameter : Parameters{descriptor}) {
    if (is_open(parameter)) return true;
  }
  return is_open(return_descriptor(descriptor));
}

// JVMS §5.4.2.
void constrain_overrides(Thread& thread, Class& type) {
  if (type.is_interface() || type.loader->is_trusted) return;
  for (u32 slot = 0; slot < type.super->vtable_size; ++slot) {
    const Method* own = type.vtable()[slot];
    if (own->holder == &type) constrain_override(thread, type, *own, *type.super->vtable()[slot]);
  }
  for (const InterfaceEntry& entry : type.interfaces()) {
    Class& interface = *class_at(entry.interface);

    for (Method& method : interface.methods) {
      if (method.is(kAccStatic | kAccPrivate) || !names_open_class(method.descriptor)) continue;
      if (const Method* selected = try_select_method(type, method)) constrain_override(thread, type, *selected, method);
    }
  }
}

}  // namespace

// Two threads may do all of this for one class at once: each step can be repeated.
void link_class(Thread& thread, Class& type) {
  if (type.state.load(std::memory_order_acquire) != ClassState::Loaded) return;
  check_native_stack(thread);
  const HandleScope scope{thread};
  thread.hold(type.mirror());
  if (type.super != nullptr) link_class(thread, *type.super);
  for (Class* direct : type.direct_interfaces) link_class(thread, *direct);
  if (needs_verifying(type)) verify(thread, type);
  constrain_overrides(thread, type);
  if (type.loader->is_boot()) bind_builtins(type);
  publish_class(type);
  jit::class_was_defined(thread, type);
  ClassState loaded = ClassState::Loaded;
  if (type.state.compare_exchange_strong(loaded, ClassState::Linked)) post_class_prepare(thread, type);
}

}  // namespace jarhost::vm
