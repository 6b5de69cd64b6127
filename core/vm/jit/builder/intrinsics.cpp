// Methods of the JDK that become a few nodes, or a call of a routine.
#include <algorithm>
#include <array>
#include <cstring>
#include <unordered_map>

#include "core/vm/heap/references.hpp"
#include "core/vm/jdk/natives/callers.hpp"
#include "core/vm/jit/builder/builder.hpp"
#include "core/vm/jit/routines/routines.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/runtime/monitors.hpp"

namespace jarhost::vm::jit {
namespace {

// Gives null before it has emitted anything with an effect, or else the result.
using Expansion = Node* (*)(Builder& b, Method& method, Arguments arguments);

template <Opcode kOp>
Node* one_node(Builder& b, Method& method, Arguments arguments) {
  return b.add(b.unit.make(kOp, widened(method.result), arguments));
}

template <bool kIsFull>
Node* fence_only(Builder& b, Method&, Arguments) {
  b.fence(kIsFull);
  return b.null();
}

Node* first_argument(Builder&, Method&, Arguments arguments) { return arguments[0]; }

Node* keep_alive(Builder& b, Method&, Arguments arguments) {
  return arguments[0]->is(kFloating) ? b.null() : b.add(Opcode::KeepAlive, Kind::Void, {arguments[0]});
}

Node* is_constant_object(Builder& b, Method&, Arguments arguments) {
  return b.int_constant(arguments[0]->op == Opcode::Object ? 1 : 0);
}

Node* checked_index(Builder& b, Method&, Arguments arguments) {
  b.require({Cond::Ge, arguments[1], b.unit.constant(arguments[1]->kind, 0)});
  b.require({Cond::Below, arguments[0], arguments[1]});
  return arguments[0];
}

Node* this_thread(Builder& b, Method& method, Arguments) {
  Node* node = b.access(Opcode::Load, Kind::Reference,
                        {b.null(), b.current_thread(), offsetof(Thread, object_ref), Kind::Reference, kImmutable});
  node->type = {.klass = method.holder, .non_null = true};
  return b.add(node);
}

Node* refers_to(Builder& b, Method&, Arguments arguments) {
  return b.test({Cond::Eq,
                 b.load({arguments[0], nullptr, reference_referent.offset(), Kind::Reference, kOrdered | kRaw}),
                 arguments[1]});
}

Node* mirror_of_object(Builder& b, Method&, Arguments arguments) { return b.mirror_of(b.class_of(arguments[0])); }

i32 hash_of_identity(Thread* thread, Ref object) { return identity_hash(*thread, decode(object)); }

Node* hash_by_identity(Builder& b, Method&, Arguments arguments) {
  Builder::Join result;
  const auto unless = [&](const Condition& condition, float probability, FunctionRef<Node*()> otherwise) {
    const Emitter::Fork sides = b.branch(condition, probability);
    b.resume(sides.other);
    b.leave_to(result, otherwise());
    b.resume(sides.taken);
  };
  unless({Cond::Ne, arguments[0], b.null()}, 0.99F, [&] { return b.int_constant(0); });
  // Rotating puts the tag on top, so one comparison finds an unlocked object that has its hash.
  Node* word = b.load({arguments[0], nullptr, 0, Kind::Int, kRaw});
  Node* hash =
      b.binary(Opcode::RotateLeft, b.binary(Opcode::And, word, ~i64{mark::kAgeMask}), -i64{mark::kPayloadShift});
  unless({Cond::Below, b.binary(Opcode::Sub, hash, 1), b.int_constant((1 << (32 - mark::kPayloadShift)) - 1)}, 0.9F,
         [&] {
           return b.call_leaf(&hash_of_identity, Kind::Int, {b.current_thread(), arguments[0]}, kReadsOnly);
         });
  b.leave_to(result, hash);
  return b.arrive_at(result);
}

Node* class_argument(Builder& b, Node* mirror) {
  b.require_non_null(mirror);
  return b.class_in_mirror(mirror);
}

Node* cast_by_mirror(Builder& b, Method&, Arguments arguments) {
  b.check_cast(arguments[1], b.class_in_mirror(arguments[0]), nullptr);
  return arguments[1];
}

Node* is_instance_by_mirror(Builder& b, Method&, Arguments arguments) {
  return b.instance_of(arguments[1], b.class_in_mirror(arguments[0]), nullptr);
}

Node* is_assignable_from(Builder& b, Method&, Arguments arguments) {
  Node* wanted = b.class_in_mirror(arguments[0]);
  Node* given = class_argument(b, arguments[1]);
  return b.test({Cond::Subtype, given, wanted});
}

template <class Answer>
Node* ask_class(Builder& b, Node* mirror, std::size_t offset, Kind kind, Answer answer) {
  Node* type = b.class_in_mirror(mirror);
  const Class* known = class_constant_of(type);
  if (known == nullptr) return answer(b.load_from_class(type, offset, kind));
  u32 value = 0;
  std::memcpy(&value, reinterpret_cast<const char*>(known) + offset, size_of(kind));
  return answer(b.int_constant(value));
}

Node* is_array_class(Builder& b, Method&, Arguments arguments) {
  return ask_class(b, arguments[0], offsetof(Class, component), Kind::Int, [&](Node* component) {
    return b.test({Cond::Ne, component, b.int_constant(0)});
  });
}

Node* is_primitive_class(Builder& b, Method&, Arguments arguments) {
  return ask_class(b, arguments[0], offsetof(Class, layout), Kind::Byte, [&](Node* layout) {
    return b.test({Cond::Eq, layout, b.int_constant(static_cast<int>(Layout::Primitive))});
  });
}

Node* is_interface_class(Builder& b, Method&, Arguments arguments) {
  return ask_class(b, arguments[0], offsetof(Class, flags), Kind::Char, [&](Node* flags) {
    return b.test({Cond::Ne, b.binary(Opcode::And, flags, kAccInterface), b.int_constant(0)});
  });
}

Node* superclass_of(Builder& b, Method&, Arguments arguments) {
  Node* type = b.class_in_mirror(arguments[0]);
  if (const Class* known = class_constant_of(type))
    return known->super == nullptr || known->is_interface() ? b.null() : b.unit.mirror_of(*known->super);
  Node* flags = b.load_from_class(type, offsetof(Class, flags), Kind::Char);
  Node* super = b.select({Cond::Eq, b.binary(Opcode::And, flags, kAccInterface), b.int_constant(0)},
                         b.load_from_class(type, offsetof(Class, super), Kind::Int), b.int_constant(0));
  const Emitter::Fork sides = b.branch({Cond::Ne, super, b.int_constant(0)}, 0.8F);
  Builder::Join result;
  b.resume(sides.taken);
  b.leave_to(result, b.mirror_of(super));
  b.resume(sides.other);
  b.leave_to(result, b.null());
  return b.arrive_at(result);
}

// Only where the caller is inlined too, and is no frame of reflection or of a method handle.
Node* class_of_caller(Builder& b, Method&, Arguments) {
  const Method* caller = b.running_method(1);
  const bool is_plain =
      caller != nullptr && b.running_method(0)->has(kCallerSensitive) && !natives::only_forwards(*caller);
  return is_plain ? b.unit.mirror_of(*caller->holder) : nullptr;
}

Node* allocate_by_mirror(Builder& b, Method&, Arguments arguments) {
  Class* type = class_constant_of(class_argument(b, arguments[1]));
  const bool is_simple = type != nullptr && type->is_initialized() && !type->is_array() && !type->is_primitive() &&
                         !type->is(kAccAbstract | kAccInterface) && is_plainly_allocated(*type);
  return is_simple ? b.new_instance(*type) : nullptr;
}

Node* if_initialized(Builder& b, Method&, Arguments arguments) {
  const Class* type = class_constant_of(class_argument(b, arguments[1]));
  return type != nullptr && type->is_initialized() ? b.int_constant(0) : nullptr;
}

void require_references(Builder& b, Node* array_class) {
  if (const Class* known = class_constant_of(array_class); known != nullptr && known->layout == Layout::ReferenceArray)
    return;
  b.require({Cond::Eq, b.load_from_class(array_class, offsetof(Class, layout), Kind::Byte),
             b.int_constant(static_cast<int>(Layout::ReferenceArray))},
            Reason::Intrinsic);
}

Node* new_array_by_mirror(Builder& b, Method&, Arguments arguments) {
  Node* component = class_argument(b, arguments[0]);
  if (const Class* known = class_constant_of(component)) {
    Class* type = known->array_type;
    return type == nullptr ? nullptr : b.new_array(b.class_constant(*type), type->kind, arguments[1]);
  }
  if (b.has_failed(Reason::Intrinsic)) return nullptr;
  Node* type = b.load_from_class(component, offsetof(Class, array_type), Kind::Int, 0);
  b.require({Cond::Ne, type, b.int_constant(0)}, Reason::Intrinsic);
  require_references(b, type);
  return b.new_array(type, Kind::Reference, arguments[1]);
}

Node* length_of_any_array(Builder& b, Method&, Arguments arguments) {
  b.require_non_null(arguments[0]);
  b.require({Cond::Ne, b.load_from_class(b.class_of(arguments[0]), offsetof(Class, component), Kind::Int),
             b.int_constant(0)});
  return b.length_of(arguments[0]);
}

Node* copy_elements(Builder& b, Kind kind, Arguments inputs) {
  Node* node = b.unit.make(Opcode::ArrayCopy, Kind::Void, inputs);
  node->access = kind;
  return b.effect(node);
}

Class* known_array_class(Builder& b, Node* array) {
  Class* type = b.type_of(array).klass;
  return type != nullptr && type->is_array() ? type : nullptr;
}

Node* clone_instance(Builder& b, Node* original) {
  constexpr u32 kLargestCopied = 96;
  const Type known = b.type_of(original);
  Class* type = known.klass;
  if (!known.exact || !type->has(kCloneable) || type->layout != Layout::Plain || !is_plainly_allocated(*type) ||
      type->has(kHasFinalizer) || type->instance_size > kLargestCopied)
    return nullptr;
  Node* copy = b.new_instance(*type);
  for (const Class* holder = type; holder != nullptr; holder = holder->super) {
    for (const Field& field : holder->fields) {
      if (!field.is_static()) b.write(b.field_address(copy, field), b.load(b.field_address(original, field)));
    }
  }
  return copy;
}

Node* clone_of(Builder& b, Method&, Arguments arguments) {
  Class* type = known_array_class(b, arguments[0]);
  if (type == nullptr) return clone_instance(b, arguments[0]);
  Node* length = b.length_of(arguments[0]);
  Node* copy = b.new_array(b.class_of(arguments[0]), type->kind, length);
  std::array inputs{arguments[0], b.int_constant(0), copy, b.int_constant(0), length};
  copy_elements(b, type->kind, inputs);
  b.learn(copy, {.klass = type});
  return copy;
}

Node* copy_array(Builder& b, Method&, Arguments arguments) {
  Node* source = arguments[0];
  Node* target = arguments[2];
  Node* count = arguments[4];
  Class* from = known_array_class(b, source);
  Class* to = known_array_class(b, target);
  if (b.has_failed(Reason::Intrinsic) && (from == nullptr || to == nullptr || from->kind == Kind::Reference))
    return nullptr;
  b.require_non_null(source);
  b.require_non_null(target);
  const Kind kind = from != nullptr ? from->kind : to != nullptr ? to->kind : Kind::Reference;
  if (kind != Kind::Reference) {
    for (Node* array : {source, target})
      b.require({Cond::Eq, b.class_of(array), b.class_constant(primitive_array_class(kind))});
  } else if (from == nullptr || to == nullptr || !b.type_of(target).exact || !from->is_subtype_of(*to)) {
    if (from == nullptr && to == nullptr) require_references(b, b.class_of(source));
    b.require({Cond::Eq, b.class_of(source), b.class_of(target)}, Reason::Intrinsic);
  }
  for (Node* number : {arguments[1], arguments[3], count}) b.require({Cond::Ge, number, b.int_constant(0)});
  b.require({Cond::BelowEq, b.binary(Opcode::Add, arguments[1], count), b.length_of(source)});
  b.require({Cond::BelowEq, b.binary(Opcode::Add, arguments[3], count), b.length_of(target)});
  return count->is_constant(0) ? b.null() : copy_elements(b, kind, arguments);
}

Address utf16_unit(Arguments arguments) {
  return {arguments[0], arguments[1], kArrayDataOffset, Kind::Char, kRaw | kElement, nullptr, 1};
}

Node* get_utf16_unit(Builder& b, Method&, Arguments arguments) { return b.load(utf16_unit(arguments)); }

Node* put_utf16_unit(Builder& b, Method&, Arguments arguments) {
  b.write(utf16_unit(arguments), arguments[2]);
  return b.null();
}

// The routine cannot allocate, so this gives it the array that the method would make.
Node* provide_product(Builder& b, Method&, Arguments arguments) {
  if (arguments[4] != b.null()) return nullptr;
  Node* length = b.binary(Opcode::Add, arguments[1], arguments[3]);
  arguments[4] = b.new_array(b.class_constant(primitive_array_class(Kind::Int)), Kind::Int, length);
  return nullptr;
}

struct Intrinsic {
  std::string_view holder;
  std::string_view name;
  std::string_view descriptor;
  Expansion expand;
};

constexpr std::string_view kMathClass = "java/lang/Math";
constexpr std::string_view kIntegerClass = "java/lang/Integer";
constexpr std::string_view kLongClass = "java/lang/Long";
constexpr std::string_view kClassClass = "java/lang/Class";
constexpr std::string_view kUnsafeClass = "jdk/internal/misc/Unsafe";
constexpr std::string_view kPreconditionsClass = "jdk/internal/util/Preconditions";

constexpr Intrinsic kIntrinsics[]{
    {kMathClass, "min", "(II)I", one_node<Opcode::Min>},
    {kMathClass, "max", "(II)I", one_node<Opcode::Max>},
    {kMathClass, "min", "(JJ)J", one_node<Opcode::Min>},
    {kMathClass, "max", "(JJ)J", one_node<Opcode::Max>},
    {kMathClass, "abs", "(F)F", one_node<Opcode::Abs>},
    {kMathClass, "abs", "(D)D", one_node<Opcode::Abs>},
    {kMathClass, "sqrt", "(D)D", one_node<Opcode::Sqrt>},
    {"java/lang/StrictMath", "sqrt", "(D)D", one_node<Opcode::Sqrt>},
    {kMathClass, "floor", "(D)D", one_node<Opcode::Floor>},
    {kMathClass, "ceil", "(D)D", one_node<Opcode::Ceil>},
    {kMathClass, "rint", "(D)D", one_node<Opcode::Rint>},
    {kMathClass, "multiplyHigh", "(JJ)J", one_node<Opcode::MulHigh>},
    {kIntegerClass, "numberOfLeadingZeros", "(I)I", one_node<Opcode::LeadingZeros>},
    {kIntegerClass, "numberOfTrailingZeros", "(I)I", one_node<Opcode::TrailingZeros>},
    {kIntegerClass, "bitCount", "(I)I", one_node<Opcode::BitCount>},
    {kIntegerClass, "reverseBytes", "(I)I", one_node<Opcode::ReverseBytes>},
    {kLongClass, "numberOfLeadingZeros", "(J)I", one_node<Opcode::LeadingZeros>},
    {kLongClass, "numberOfTrailingZeros", "(J)I", one_node<Opcode::TrailingZeros>},
    {kLongClass, "bitCount", "(J)I", one_node<Opcode::BitCount>},
    {kLongClass, "reverseBytes", "(J)J", one_node<Opcode::ReverseBytes>},
    {"java/lang/Float", "floatToRawIntBits", "(F)I", one_node<Opcode::Reinterpret>},
    {"java/lang/Float", "intBitsToFloat", "(I)F", one_node<Opcode::Reinterpret>},
    {"java/lang/Double", "doubleToRawLongBits", "(D)J", one_node<Opcode::Reinterpret>},
    {"java/lang/Double", "longBitsToDouble", "(J)D", one_node<Opcode::Reinterpret>},
    {"java/math/BigInteger", "implMultiplyToLen", "([II[II[I)[I", provide_product},
    {"java/lang/Object", "getClass", "()Ljava/lang/Class;", mirror_of_object},
    {"java/lang/Object", "hashCode", "()I", hash_by_identity},
    {"java/lang/Object", "clone", "()Ljava/lang/Object;", clone_of},
    {"java/lang/System", "identityHashCode", "(Ljava/lang/Object;)I", hash_by_identity},
    {"java/lang/System", "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", copy_array},
    {"java/lang/Thread", "currentThread", "()Ljava/lang/Thread;", this_thread},
    {"java/lang/Thread", "onSpinWait", "()V", fence_only<false>},
    {kClassClass, "cast", "(Ljava/lang/Object;)Ljava/lang/Object;", cast_by_mirror},
    {kClassClass, "isInstance", "(Ljava/lang/Object;)Z", is_instance_by_mirror},
    {kClassClass, "isAssignableFrom", "(Ljava/lang/Class;)Z", is_assignable_from},
    {kClassClass, "isArray", "()Z", is_array_class},
    {kClassClass, "isPrimitive", "()Z", is_primitive_class},
    {kClassClass, "isInterface", "()Z", is_interface_class},
    {kClassClass, "getSuperclass", "()Ljava/lang/Class;", superclass_of},
    {"jdk/internal/reflect/Reflection", "getCallerClass", "()Ljava/lang/Class;", class_of_caller},
    {"java/lang/reflect/Array", "newArray", "(Ljava/lang/Class;I)Ljava/lang/Object;", new_array_by_mirror},
    {"java/lang/reflect/Array", "getLength", "(Ljava/lang/Object;)I", length_of_any_array},
    {"java/lang/StringUTF16", "getChar", "([BI)C", get_utf16_unit},
    {"java/lang/StringUTF16", "putChar", "([BII)V", put_utf16_unit},
    {"java/lang/ref/Reference", "reachabilityFence", "(Ljava/lang/Object;)V", keep_alive},
    {"java/lang/ref/Reference", "refersTo0", "(Ljava/lang/Object;)Z", refers_to},
    {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", "(Ljava/lang/Object;)Z", is_constant_object},
    {"java/lang/invoke/MethodHandleImpl", "profileBoolean", "(Z[I)Z", first_argument},
    {kPreconditionsClass, "checkIndex", "(IILjava/util/function/BiFunction;)I", checked_index},
    {kPreconditionsClass, "checkIndex", "(JJLjava/util/function/BiFunction;)J", checked_index},
    {kUnsafeClass, "fullFence", "()V", fence_only<true>},
    {kUnsafeClass, "loadFence", "()V", fence_only<false>},
    {kUnsafeClass, "storeFence", "()V", fence_only<false>},
    {kUnsafeClass, "allocateInstance", "(Ljava/lang/Class;)Ljava/lang/Object;", allocate_by_mirror},
    {kUnsafeClass, "ensureClassInitialized0", "(Ljava/lang/Class;)V", if_initialized},
    {kUnsafeClass, "shouldBeInitialized0", "(Ljava/lang/Class;)Z", if_initialized},
};

Node* call_routine(Builder& b, const Routine& routine, Method& method, Arguments arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if ((routine.non_null_arguments >> i & 1) != 0) b.require_non_null(arguments[i]);
  }
  const Kind kind = widened(method.result);
  const u16 flags = routine.effects == Effects::None ? kImmutable : routine.effects == Effects::Reads ? kReadsOnly : 0;
  Node* answer = b.call_leaf(routine.function, routine.may_decline ? Kind::Long : kind, arguments, flags);
  if (!routine.may_decline) return answer;
  const Emitter::Fork sides = b.branch({Cond::Eq, answer, b.long_constant(kDeclined)}, 0.001F);
  Builder::Join result;
  b.resume(sides.taken);
  b.leave_to(result, b.emit_call(Opcode::Call, &method, arguments));
  b.resume(sides.other);
  b.leave_to(result, kind == Kind::Void   ? nullptr
                     : kind == Kind::Long ? answer
                                          : b.add(Opcode::Convert, kind, {answer}));
  Node* value = b.arrive_at(result);
  return value != nullptr ? value : b.null();
}

template <class Row>
class MethodTable {
 public:
  explicit MethodTable(std::span<const Row> rows) {
    for (const Row& row : rows) rows_.emplace(member_key(row.name, row.descriptor), &row);
  }
  [[nodiscard]] const Row* find(const Method& method) const {
    for (auto [entry, end] = rows_.equal_range(method.key); entry != end; ++entry) {
      const Row& row = *entry->second;
      if (row.holder == method.holder->name && method.matches(method.key, row.name, row.descriptor)) return &row;
    }
    return nullptr;
  }

 private:
  std::unordered_multimap<u32, const Row*> rows_;
};

}  // namespace

Node* Builder::call_leaf(const void* function, Kind result, std::span<Node* const> arguments, u16 flags) {
  Node* node = unit.make(Opcode::CallLeaf, result, arguments);
  node->function = function;
  node->flags = flags;
  return flags == 0 ? effect(node) : add(node);
}

Node* expand_intrinsic(Builder& builder, Method& method, Arguments arguments) {
  static const auto& intrinsics = *new MethodTable<Intrinsic>{kIntrinsics};
  static const auto& known_routines = *new MethodTable<Routine>{routines()};
  if (const Intrinsic* intrinsic = intrinsics.find(method)) {
    if (Node* result = intrinsic->expand(builder, method, arguments)) return result;
    if (!builder.is_reachable()) return builder.null();
  }
  if (const Routine* routine = known_routines.find(method)) return call_routine(builder, *routine, method, arguments);
  return method.holder->name == kUnsafeClass ? expand_unsafe_access(builder, method, arguments) : nullptr;
}

}  // namespace jarhost::vm::jit
