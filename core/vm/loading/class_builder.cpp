#include "core/vm/loading/class_builder.hpp"

#include <algorithm>
#include <cstring>

#include "core/vm/jdk/injected_fields.hpp"
#include "core/vm/jdk/reflection.hpp"
#include "core/vm/jdk/special_classes.hpp"
#include "core/vm/jit/jit.hpp"
#include "core/vm/loading/class_space.hpp"
#include "core/vm/loading/field_layout.hpp"
#include "core/vm/loading/modules.hpp"
#include "core/vm/runtime/exceptions.hpp"

namespace jarhost::vm {
namespace {

// All that lies in a record behind the Class itself.
struct RecordParts {
  std::string name;
  std::vector<Method*> vtable;
  std::span<Class* const> direct_interfaces;
  std::vector<ReferenceRun> reference_runs;
  bool has_interface_tables = false;
};

std::vector<Class*> all_interfaces(const Class* super, std::span<Class* const> direct) {
  std::vector<Class*> all;
  const auto add = [&](Class* type) {
    if (std::ranges::find(all, type) == all.end()) all.push_back(type);
  };
  for (Class* type : direct) {
    add(type);
    for (const InterfaceEntry& entry : type->interfaces()) add(class_at(entry.interface));
  }
  if (super != nullptr) {
    for (const InterfaceEntry& entry : super->interfaces()) add(class_at(entry.interface));
  }
  return all;
}

Class& new_record(Thread& thread, Loader& loader, Loader& home, Class* super, const RecordParts& parts) {
  const std::vector<Class*> interfaces = all_interfaces(super, parts.direct_interfaces);
  const auto table_size = [&](const Class* type) {
    return parts.has_interface_tables ? type->methods.size() * sizeof(void*) : 0;
  };
  std::size_t size = sizeof(Class) + (parts.vtable.size() + parts.direct_interfaces.size()) * sizeof(void*) +
                     interfaces.size() * sizeof(InterfaceEntry) + parts.reference_runs.size() * sizeof(ReferenceRun) +
                     parts.name.size() + 1;
  for (const Class* type : interfaces) size += table_size(type);
  void* memory = interfaces.size() <= UINT16_MAX ? allocate_class_record(size) : nullptr;
  if (memory == nullptr) raise(thread, JavaError::OutOfMemory, "Compressed class space");
  home.record_bytes += class_record_size(memory);

  Class& type = *new (memory) Class;
  char* next = reinterpret_cast<char*>(&type + 1);
  const auto append = [&]<class T>(std::span<const T> values) {
    auto* first = reinterpret_cast<T*>(std::exchange(next, next + values.size_bytes()));
    std::ranges::copy(values, first);
    return std::span<T>{first, values.size()};
  };
  type.vtable_size = static_cast<u32>(append(std::span<Method* const>{parts.vtable}).size());
  type.interface_count = static_cast<u32>(interfaces.size());
  type.interface_entries = reinterpret_cast<InterfaceEntry*>(next);
  next += interfaces.size() * sizeof(InterfaceEntry);
  type.reference_runs = append(std::span<const ReferenceRun>{parts.reference_runs});
  for (std::size_t i = 0; i < interfaces.size(); ++i) {
    type.interface_entries[i] = {id_of(interfaces[i]), static_cast<u32>(next - static_cast<char*>(memory))};
    type.interface_hints[interfaces[i]->interface_bucket] = static_cast<u16>(i + 1);
    next += table_size(interfaces[i]);
  }
  type.direct_interfaces = append(parts.direct_interfaces);
  type.name = {append(std::span<const char>{parts.name}).data(), parts.name.size()};
  type.loader = &loader;
  type.home = &home;
  type.super = super;
  return type;
}

void fill_display(Class& type) {
  if (type.super != nullptr) std::ranges::copy(type.super->display, type.display);
  // Interfaces that are used together tend to be loaded together, so counting keeps them apart.
  static std::atomic<u32> interfaces_made = 0;
  if (type.is_interface()) type.interface_bucket = interfaces_made++ % kInterfaceBuckets;
  const bool needs_search = type.is_interface() || type.layout == Layout::ReferenceArray;
  const u32 depth = type.super == nullptr ? 0 : type.super->display_index + 1;
  type.display_index = needs_search ? kDisplaySize : std::min(depth, kDisplaySize);
  if (type.display_index < kDisplaySize) type.display[type.display_index] = id_of(&type);
}

std::string_view package_name_of(std::string_view class_name) {
  const std::size_t slash = class_name.rfind('/');
  return slash == std::string_view::npos ? std::string_view{} : class_name.substr(0, slash);
}

// The class file as it will stay: in the arena, unless it lies in the JDK's image.
class KeptFile {
 public:
  explicit KeptFile(const ClassPlan& plan)
      : bytes(plan.definition.bytes_are_permanent ? plan.file.bytes : plan.home.arena.copy(plan.file.bytes)),
        pool{bytes.data(), plan.home.arena.copy(std::span<const u32>{plan.file.constant_offsets})},
        original_(plan.file.bytes.data()),
        reads_annotations_(plan.loader.is_trusted || plan.definition.use_vm_annotations) {}

  [[nodiscard]] Attributes moved(Attributes attributes) const {
    return {attributes.table == nullptr ? nullptr : bytes.data() + (attributes.table - original_)};
  }
  void fill(Member& member, const MemberInfo& info, std::size_t index) const {
    member.name = pool.utf8(info.name_index);
    member.descriptor = pool.utf8(info.descriptor_index);
    member.attributes = moved(info.attributes);
    member.key = member_key(member.name, member.descriptor);
    member.flags = info.flags;
    member.index = static_cast<u16>(index);
    if (reads_annotations_) member.traits = traits_from_annotations(pool, member.attributes);
  }

  std::span<const u8> bytes;
  ConstantPoolView pool;

 private:
  const u8* original_;
  bool reads_annotations_;
};

std::span<Field> make_fields(const ClassPlan& plan, const KeptFile& kept) {
  const auto is_added = [&](const InjectedField& field) {
    return plan.loader.is_boot() && field.class_name == plan.file.name();
  };
  std::size_t count = plan.file.fields.size();
  const auto fields = plan.home.arena.make_array<Field>(count + std::ranges::count_if(kInjectedFields, is_added));
  for (std::size_t i = 0; i < count; ++i) kept.fill(fields[i], plan.file.fields[i], i);
  for (const InjectedField& added : kInjectedFields) {
    if (!is_added(added)) continue;
    Field& field = fields[count];
    field.name = added.name;
    field.descriptor = added.descriptor;
    field.flags = kAccPrivate | kAccTransient | kAccSynthetic;
    field.traits = kInjected;
    field.index = static_cast<u16>(count++);
  }
  for (Field& field : fields) field.kind = kind_of(field.descriptor[0]);
  return fields;
}

std::span<Method> make_methods(const ClassPlan& plan, const KeptFile& kept) {
  const auto methods = plan.home.arena.make_array<Method>(plan.file.methods.size());
  const bool may_be_polymorphic = plan.loader.is_boot() && has_polymorphic_methods(plan.file.name());
  const void* bridge = jit::interpreter_bridge();
  for (std::size_t i = 0; i < methods.size(); ++i) {
    Method& method = methods[i];
    kept.fill(method, plan.file.methods[i], i);
    if (method.is_class_initializer() && plan.file.major_version < 51) method.flags = kAccStatic;
    auto parameter = Parameters{method.descriptor}.begin();
    unsigned count = method.is_static() ? 0 : 1;
    for (; parameter != Parameters::end(); ++parameter) ++count;
    method.argument_count = static_cast<u8>(count);
    method.result = kind_of(parameter.rest()[1]);
    method.frame_size = static_cast<u32>(sizeof(Frame) + count * sizeof(Slot));
    method.entry.store(bridge, std::memory_order_relaxed);
    if (may_be_polymorphic && method.is(kAccNative) && method.is(kAccVarargs)) method.traits |= kSignaturePolymorphic;
    if (plan.definition.hidden) method.traits |= kHiddenFrame;
  }
  return methods;
}

bool is_inherited_into(const Package* package, const Method& method) {
  return method.is(kAccPublic | kAccProtected) || (!method.is(kAccPrivate) && method.holder->package == package);
}

// A slot is overridden if any method that has held it can be. Before version 51, only the last one counts.
bool overrides_slot(const ClassPlan& plan, const Package* package, std::size_t slot) {
  for (Class* super = plan.super; super != nullptr && slot < super->vtable_size; super = super->super) {
    if (is_inherited_into(package, *super->vtable()[slot])) return true;
    if (plan.file.major_version < 51) break;
  }
  return false;
}

// Only a class's own and its superclasses' methods have slots. A method that comes from an interface is always reached
// through that interface's table, so there is nothing to copy down.
std::vector<Method*> make_vtable(const ClassPlan& plan, const Package* package, std::span<Method> methods) {
  const std::span<Method*> inherited =
      plan.super == nullptr ? std::span<Method*>{} : std::span{plan.super->vtable(), plan.super->vtable_size};
  std::vector<Method*> vtable{inherited.begin(), inherited.end()};
  if (plan.file.is_interface()) return vtable;
  std::vector<u32> keys(inherited.size());
  std::ranges::transform(inherited, keys.begin(), &Method::key);
  for (Method& method : methods) {
    if (method.is(kAccStatic | kAccPrivate) || method.name[0] == '<') continue;
    bool narrows = false;  // Then whoever overrides that slot need not override this method.
    for (std::size_t slot = 0; slot < keys.size(); ++slot) {
      if (keys[slot] == method.key && inherited[slot]->matches(method) && overrides_slot(plan, package, slot)) {
        vtable[slot] = &method;
        method.vtable_index = static_cast<i32>(slot);
        narrows |= !method.is(kAccPublic | kAccProtected) &&
                   (inherited[slot]->is(kAccPublic | kAccProtected) || inherited[slot]->holder->package != package);
      }
    }
    if ((method.vtable_index == kNoVtableIndex || narrows) && ((method.flags | plan.file.flags) & kAccFinal) == 0) {
      method.vtable_index = static_cast<i32>(vtable.size());
      vtable.push_back(&method);
    }
  }
  return vtable;
}

u16 traits_of(const Class& type, bool hidden) {
  u16 traits =
      type.super == nullptr ? 0 : type.super->traits & (kHasFinalizer | kOwnable | kCloneable | kMagicAccessor);
  // Anyone else who extends an accessor would escape the verifier.
  if (!type.loader->is_boot() && !is_reflection_loader(*type.loader)) traits &= ~kMagicAccessor;
  if (hidden) traits |= kHiddenClass;
  if (type.loader->is_trusted) traits |= kTrustedClass;
  for (const Class* direct : type.direct_interfaces) traits |= direct->traits & kCloneable;
  for (const Method& method : type.methods) {
    if (type.is_interface()) {
      if (!method.is(kAccAbstract | kAccStatic)) traits |= kDeclaresDefaults;
    } else if (method.name == "finalize" && method.descriptor == "()V" && !method.is(kAccStatic | kAccPrivate)) {
      const auto code = code_attribute(type.pool, method.attributes);
      const bool is_empty = code && code->bytes.size() == 1;
      traits = is_empty ? traits & ~kHasFinalizer : traits | kHasFinalizer;
    }
  }
  if (type.super != nullptr && type.super->name == "java/lang/Record" && type.is(kAccFinal) &&
      find_attribute(type.pool, type.attributes, "Record")) {
    traits |= kRecordClass;
  }
  return traits;
}

}  // namespace

bool can_override(const Class& subclass, const Method& inherited) {
  return !inherited.is_static() && is_inherited_into(subclass.package, inherited);
}

Class& build_class(Thread& thread, const ClassPlan& plan) {
  const KeptFile kept{plan};
  const std::span<Field> fields = make_fields(plan, kept);
  const std::span<Method> methods = make_methods(plan, kept);
  const bool hidden = plan.definition.hidden;
  const std::string_view name = hidden && !plan.definition.name.empty() ? plan.definition.name : plan.file.name();
  const SpecialClass special = plan.loader.is_boot() ? special_class(name) : SpecialClass{};
  Package& package = package_of(plan.loader, package_name_of(name));

  const auto weak_field = std::ranges::find(fields, special.weak_field, &Field::name);
  InstanceLayout layout = lay_out_instance(plan.super, fields, weak_field == fields.end() ? nullptr : &*weak_field);
  static std::atomic<u64> hidden_serial = 0;
  const RecordParts parts{hidden ? fmt::format("{}+{:#018x}", name, ++hidden_serial) : std::string{name},
                          make_vtable(plan, &package, methods), plan.interfaces, std::move(layout.reference_runs),
                          (plan.file.flags & (kAccInterface | kAccAbstract)) == 0};

  Class& type = new_record(thread, plan.loader, plan.home, plan.super, parts);
  type.instance_size = layout.size;
  type.layout = special.layout != Layout::Plain || plan.super == nullptr ? special.layout : plan.super->layout;
  type.flags = plan.file.flags;
  type.package = &package;
  type.fields = fields;
  type.methods = methods;
  type.class_bytes = kept.bytes;
  type.pool = kept.pool;
  type.attributes = kept.moved(plan.file.attributes);
  type.this_class_index = plan.file.this_class;
  type.resolved = static_cast<std::atomic<void*>*>(plan.home.arena.allocate(kept.pool.size() * sizeof(void*)));
  type.resolved[plan.file.this_class] = &type;
  type.traits = traits_of(type, hidden) | special.traits;
  for (Field& field : fields) field.holder = &type;
  for (Method& method : methods) method.holder = &type;
  fill_display(type);
  return type;
}

Class& build_array_class(Thread& thread, Class& component, std::span<Class* const> interfaces) {
  Class& object = object_class();
  const RecordParts parts{
      "[" + component.descriptor(), {object.vtable(), object.vtable() + object.vtable_size}, interfaces, {}};
  Class& type = new_record(thread, *component.loader, *component.home, &object, parts);
  type.kind = component.is_primitive() ? component.kind : Kind::Reference;
  type.layout = component.is_primitive() ? Layout::PrimitiveArray : Layout::ReferenceArray;
  type.element_shift = static_cast<u8>(size_shift_of(type.kind));
  type.instance_size = kArrayDataOffset;
  type.flags = (component.flags & kAccPublic) | kAccFinal | kAccAbstract;
  type.traits = kCloneable | (component.traits & kTrustedClass);
  type.component = &component;
  type.package = component.package;
  type.state = ClassState::Initialized;
  fill_display(type);
  return type;
}

Class& build_primitive_class(Thread& thread, Kind kind) {
  const char letter = letter_of(kind);
  Class& type = new_record(thread, boot_loader(), boot_loader(), nullptr, {source_type_name({&letter, 1}), {}, {}, {}});
  type.kind = kind;
  type.layout = Layout::Primitive;
  type.flags = kAccPublic | kAccFinal | kAccAbstract;
  type.traits = kTrustedClass;
  type.package = &package_of(boot_loader(), "java/lang");
  type.state = ClassState::Initialized;
  fill_display(type);
  return type;
}

}  // namespace jarhost::vm
