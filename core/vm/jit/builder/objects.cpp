// Allocation, fields and arrays.
#include <algorithm>

#include "core/vm/classfile/bytecode.hpp"
#include "core/vm/heap/heap.hpp"
#include "core/vm/jit/builder/builder.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/loading/resolution.hpp"

namespace jarhost::vm::jit {
namespace {

// Classes whose final fields neither reflection nor deserialisation may change.
bool has_trusted_finals(const Class& type) {
  constexpr std::string_view kPrefixes[]{"java/lang/invoke/",
                                         "sun/invoke/",
                                         "java/lang/String",
                                         "java/lang/Integer",
                                         "java/lang/Long",
                                         "java/lang/Short",
                                         "java/lang/Byte",
                                         "java/lang/Boolean",
                                         "java/lang/Character",
                                         "java/lang/Float",
                                         "java/lang/Double",
                                         "java/lang/Enum",
                                         "java/lang/ThreadLocal",
                                         "java/util/concurrent/atomic/AtomicIntegerFieldUpdater",
                                         "java/util/concurrent/atomic/AtomicLongFieldUpdater",
                                         "java/util/concurrent/atomic/AtomicReferenceFieldUpdater"};
  if (type.has(kHiddenClass) || type.has(kRecordClass)) return true;
  return type.has(kTrustedClass) &&
         std::ranges::any_of(kPrefixes, [&](auto prefix) { return type.name.starts_with(prefix); });
}

bool is_call_site_target(const Field& field) {
  return field.name == "target" && field.holder->name == "java/lang/invoke/CallSite";
}

// Before Java 9 any of a class's own methods may do so, and some compilers of other languages make use of that.
bool assigns_finals_late(const Class& type, bool are_static) {
  for (const Method& method : type.methods) {
    const bool initializes = are_static ? method.is_class_initializer() : method.is_constructor();
    const auto code = initializes ? std::nullopt : code_attribute(type.pool, method.attributes);
    for (u32 bci = 0; code && bci < code->bytes.size();) {
      const Instruction instruction = decode_instruction(code->bytes, bci);
      bci = instruction.next_bci();
      if (instruction.opcode != (are_static ? vm::Opcode::Putstatic : vm::Opcode::Putfield)) continue;
      const MemberRef target = type.pool.member_ref(instruction.index);
      const Field* field = type.declared_field(target.name, target.descriptor);
      if (field != nullptr && field->is(kAccFinal)) return true;
    }
  }
  return false;
}

u16 flags_of(const Field& field) {
  const Class& holder = *field.holder;
  if (field.is(kAccVolatile)) return kOrdered;
  if (field.name == "referent" && holder.name == "java/lang/ref/Reference") return kOrdered | kRaw;
  if (field.has(kStable)) return field.is(kAccFinal) && !field.is_static() ? kFinal : kStableValue;
  if (!field.is(kAccFinal)) return 0;
  if (field.is_static()) return holder.is_initialized() && holder.name != "java/lang/System" ? kImmutable : 0;
  return has_trusted_finals(holder) && !is_call_site_target(field) ? kFinal : 0;
}

i32 is_usable_by(Thread* thread, Class* type) { return type->is_initialized() || type->initializer == thread ? 1 : 0; }

Slot allocate_specially(Thread& thread, Slot* arguments) {
  return to_slot(new_object(thread, *class_at(from_slot<ClassId>(arguments[0]))));
}

// The verifier does not hold values to interface types.
Type instance_type(Class* type) {
  const Class* innermost = type;
  while (innermost != nullptr && innermost->is_array()) innermost = innermost->component;
  if (innermost == nullptr) return {};
  if (innermost->is_interface()) return {.klass = type->is_array() ? object_class().array_type.load() : nullptr};
  return {.klass = type, .exact = has_no_subtypes(*type)};
}

}  // namespace

bool is_plainly_allocated(const Class& type) {
  return !type.registers_instances() && type.layout != Layout::Mirror && type.instance_size <= 1024;
}

const Field* field_at(const Class& type, i64 offset) {
  for (const Class* holder = &type; holder != nullptr; holder = holder->super) {
    for (const Field& field : holder->fields) {
      if (field.offset == offset && !field.is_static()) return &field;
    }
  }
  return nullptr;
}

Type Builder::declared_type(const Class& from, std::string_view descriptor) {
  if (kind_of(descriptor[0]) != Kind::Reference || descriptor == "Ljava/lang/Object;") return {};
  const auto [entry, is_new] = declared_types_.try_emplace(descriptor.data());
  if (!is_new) return entry->second;
  const std::size_t dimensions = descriptor.find_first_not_of('[');
  const std::string_view element = descriptor.substr(dimensions);
  Class* type = nullptr;
  if (element[0] != 'L') {
    type = &primitive_class(kind_of(element[0]));
  } else {
    const Compilation::HeapAccess heap{unit};
    const std::string_view name = element.substr(1, element.size() - 2);
    type = (name.starts_with("java/lang/") ? boot_loader() : *from.loader).find(name);
    if (type != nullptr) type = type->home->revoked ? nullptr : &unit.use(*type);
  }
  for (std::size_t i = 0; i < dimensions && type != nullptr; ++i) type = type->array_type;
  return entry->second = instance_type(type);
}

void Builder::require_initialized(Class& type) {
  unit.use(type);
  if (type.is_initialized()) return;
  const Fork sides =
      branch({Cond::Eq, load_from_class(class_constant(type), offsetof(Class, state), Kind::Byte, kOrdered),
              int_constant(static_cast<int>(ClassState::Initialized))},
             0.9F);
  Join usable;
  resume(sides.other);
  require({Cond::Ne, call_leaf(&is_usable_by, Kind::Int, {current_thread(), pointer_constant(&type)}, kReadsOnly),
           int_constant(0)});
  leave_to(usable);
  resume(sides.taken);
  leave_to(usable);
  arrive_at(usable);
}

Node* Builder::new_instance(Class& type) {
  require_initialized(type);
  const bool is_plain = is_plainly_allocated(type);
  Node* node = is_plain ? unit.make(Opcode::New, Kind::Reference)
                        : unit.make(Opcode::CallRuntime, Kind::Reference, {class_constant(type)});
  node->type = {.klass = &type, .exact = true, .non_null = true};
  if (is_plain) {
    node->klass = &type;
    return safepoint(node, state_before());
  }
  node->function = reinterpret_cast<const void*>(&allocate_specially);
  checkpoint_ = nullptr;
  return safepoint(node, state_during(*frame_));
}

Node* Builder::new_array(Node* array_class, Kind element, Node* length) {
  require({Cond::Ge, length, int_constant(0)});
  Node* node = unit.make(Opcode::NewArray, Kind::Reference, {array_class, length});
  node->access = element;
  node->type = {.klass = class_constant_of(array_class), .exact = array_class->is_constant(), .non_null = true};
  if (node->type.klass == nullptr && element == Kind::Reference) node->type.klass = object_class().array_type;
  return safepoint(node, state_before());
}

const Field& Builder::linked_field(const Insn& insn) {
  const Field* field = already_resolved<Field>(*frame_->code.method->holder, insn.c);
  if (field == nullptr) throw Abandoned{"a linked field is not resolved"};
  unit.use(*field->holder);
  return *field;
}

Node* Builder::static_base(const Field& field) {
  require_initialized(*field.holder);
  return unit.mirror_of(*field.holder);
}

Address Builder::field_address(Node* object, const Field& field) {
  u16 flags = flags_of(field);
  if ((flags == kImmutable || flags == kFinal) && field.holder->pool.major_version() < kFirstVersionWithStrictFinals) {
    const auto [late, is_new] = has_late_finals_.try_emplace({field.holder, field.is_static()});
    if (is_new) late->second = assigns_finals_late(*field.holder, field.is_static());
    if (late->second) flags = 0;
  }
  return {object, nullptr, field.offset, field.kind, flags, &field};
}

Node* Builder::load_field(Node* object, const Field& field) {
  if (object->op == Opcode::Object && is_reachable() && is_call_site_target(field)) {
    if (Node* target = unit.read(object, field.offset, Kind::Reference); target != nullptr && target != null()) {
      if (object->type.klass->name == "java/lang/invoke/ConstantCallSite") return target;
      if (!unit.is_cautious) {
        unit.fixed_call_sites.push_back({object, target});
        return target;
      }
    }
  }
  Node* node = access(Opcode::Load, widened(field.kind), field_address(object, field));
  if (field.kind == Kind::Reference) node->type = declared_type(*field.holder, field.descriptor);
  return add(node);
}

void Builder::store_field(Node* object, const Field& field, Node* value) {
  Address address = field_address(object, field);
  address.flags &= ~kImmutable;
  write(address, field.kind == Kind::Boolean ? narrow(value, Kind::Boolean) : value);
  if (field.is(kAccVolatile)) fence(true);
}

void Builder::fence(bool is_full) {
  Node* node = unit.make(Opcode::Fence, Kind::Void);
  node->value = is_full ? 1 : 0;
  add(node);
}

Address Builder::element_address(Node* array, Node* index, Kind kind) {
  return {array, index, kArrayDataOffset, kind, kElement, nullptr, static_cast<u8>(size_shift_of(kind))};
}

void Builder::check_index(Node* array, Node* index) {
  require_non_null(array);
  check({Cond::Below, index, length_of(array)}, "java/lang/ArrayIndexOutOfBoundsException");
}

Node* Builder::load_element(Node* array, Node* index, Kind kind) {
  check_index(array, index);
  Node* node = access(Opcode::Load, widened(kind), element_address(array, index, kind));
  if (const Class* type = type_of(array).klass; kind == Kind::Reference && type != nullptr && type->is_array()) {
    node->type = instance_type(type->component);
  }
  return add(node);
}

void Builder::store_element(Node* array, Node* index, Kind kind, Node* value) {
  check_index(array, index);
  if (kind == Kind::Reference) check_stored_class(array, value);
  if (const Type range = type_of(value); kind == Kind::Byte && (range.min < 0 || range.max > 1)) {
    const Condition holds_bytes{Cond::Eq, class_of(array), class_constant(primitive_array_class(Kind::Byte))};
    if (has_failed(Reason::Type) || type_of(array).exact) {
      value = select(holds_bytes, value, narrow(value, Kind::Boolean));
    } else {
      require(holds_bytes, Reason::Type);
    }
  }
  write(element_address(array, index, kind), value);
}

// An array is nearly always of the very class that it was declared with.
void Builder::check_stored_class(Node* array, Node* value) {
  const bool is_own_element = value->op == Opcode::Load && value->has(kElement) && value->in(0) == array;
  if (value == null() || is_own_element) return;
  if (Class* declared = type_of(array).klass; !type_of(array).exact && !has_failed(Reason::Type)) {
    if (declared == nullptr || !declared->is_array()) declared = object_class().array_type;
    require({Cond::Eq, class_of(array), class_constant(*declared)}, Reason::Type);
  }
  Node* component = load_from_class(class_of(array), offsetof(Class, component), Kind::Int);
  if (const Class* type = class_constant_of(class_of(array)); type != nullptr && type->is_array()) {
    component = class_constant(*type->component);
  }
  check_cast(value, component, nullptr);
}

Node* Builder::load_from_class(Node* type, std::size_t offset, Kind kind, u16 flags) {
  return load({null(), type, static_cast<i64>(offset), kind, flags});
}

Node* Builder::mirror_of(Node* type) {
  Node* node = access(Opcode::Load, Kind::Reference,
                      {null(), type, offsetof(Class, mirror_ref), Kind::Reference, kImmutable | kMirror});
  node->type = declared_type(object_class(), "Ljava/lang/Class;");
  node->type.non_null = true;
  return add(node);
}

Node* Builder::class_in_mirror(Node* mirror) {
  return load({mirror, nullptr, kMirrorClassOffset, Kind::Int, kImmutable});
}

}  // namespace jarhost::vm::jit
