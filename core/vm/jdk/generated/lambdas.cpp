// Writes the class that LambdaMetafactory would, for the conversions that need no more than a cast or a box.
#include <algorithm>

#include "core/vm/base/text.hpp"
#include "core/vm/heap/heap.hpp"
#include "core/vm/jdk/boxes.hpp"
#include "core/vm/jdk/generated/direct_call_sites.hpp"
#include "core/vm/loading/access.hpp"
#include "core/vm/loading/linking.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/loading/resolution.hpp"

namespace jarhost::vm {
namespace {

struct Signature {
  std::vector<Class*> parameters;
  Class* result = nullptr;
};

Signature load_signature(Thread& thread, Class& from, std::string_view descriptor) {
  Signature signature;
  for (const std::string_view type : Parameters{descriptor})
    signature.parameters.push_back(&load_accessible_type(thread, from, type));
  signature.result = &load_accessible_type(thread, from, return_descriptor(descriptor));
  return signature;
}

// The method that holds the lambda's body, or that a method reference names.
struct Implementation {
  Opcode opcode;
  Class* named;
  const Method* method;
  Signature signature;  // With the receiver; a constructor returns its class.
};

std::optional<Implementation> find_implementation(Thread& thread, Class& from, MethodHandleRef handle) {
  if (handle.kind < ReferenceKind::InvokeVirtual) return std::nullopt;
  const Method& method = resolve_method(thread, from, handle.member_index);
  Class& named = resolve_class(thread, from, from.pool.first_index(handle.member_index));
  const bool only_caller_may =
      (method.is(kAccProtected) && !in_same_package(from, *method.holder)) ||
      (handle.kind == ReferenceKind::InvokeSpecial && !(method.is(kAccPrivate) && &named == &from));
  if (only_caller_may || named.is_array() || method.has(kCallerSensitive) || method.has(kSignaturePolymorphic) ||
      method.is_static() != (handle.kind == ReferenceKind::InvokeStatic) ||
      (method.is_constructor() && named.is(kAccAbstract))) {
    return std::nullopt;
  }
  Implementation found{Opcode::Invokestatic, &named, &method, load_signature(thread, from, method.descriptor)};
  if (method.is_constructor()) {
    found.opcode = Opcode::Invokespecial;
    found.signature.result = &named;
  } else if (!method.is_static()) {
    found.opcode = named.is_interface() ? Opcode::Invokeinterface : Opcode::Invokevirtual;
    found.signature.parameters.insert(found.signature.parameters.begin(), &named);
  }
  return found;
}

class LambdaWriter {
 public:
  LambdaWriter(Thread& thread, std::string name, const Signature& site, std::span<const std::string_view> interfaces)
      : thread_(thread), name_(std::move(name)), captured_(site.parameters), writer_(name_, interfaces) {}

  // False if the types do not fit, or need a conversion that is not known here.
  bool write_call(std::string_view name, std::string_view descriptor, const Signature& declared,
                  const Signature& actual, const Implementation& target) {
    const std::vector<Class*>& wanted = target.signature.parameters;
    if (declared.parameters.size() != actual.parameters.size() ||
        wanted.size() != captured_.size() + actual.parameters.size()) {
      return false;
    }
    if (target.method->is_constructor()) {
      writer_.op(Opcode::New, writer_.class_entry(target.named->name));
      writer_.op(Opcode::Dup);
    }
    const bool has_receiver = !target.method->is_static() && !target.method->is_constructor();
    for (std::size_t i = 0; i < captured_.size(); ++i) {
      if (i == 0 && has_receiver ? !captured_[i]->is_subtype_of(*wanted[i]) : captured_[i] != wanted[i]) return false;
      writer_.load("L", 0);
      use_captured(Opcode::Getfield, i);
    }
    unsigned slot = 1;
    for (std::size_t i = 0; i < actual.parameters.size(); ++i) {
      const Class& given = *declared.parameters[i];
      const Class& type = *actual.parameters[i];
      if (!type.is_subtype_of(given) || (has_receiver && captured_.size() + i == 0 && type.is_primitive()))
        return false;
      writer_.load(given.descriptor(), slot);
      slot += size_of(given.kind) == 8 && given.is_primitive() ? 2 : 1;
      if (&type != &given) cast_to(type);
      if (!convert(type, *wanted[captured_.size() + i])) return false;
    }
    writer_.use_member(target.opcode, target.named->name, target.method->name, target.method->descriptor,
                       target.named->is_interface());
    if (!actual.result->is_subtype_of(*declared.result) ||
        !convert_result(*target.signature.result, *actual.result, *declared.result)) {
      return false;
    }
    writer_.end_method(kAccPublic, name, descriptor);
    return true;
  }

  // For a lambda whose body is a static method.
  void write_replacement(const Class& capturing, const DynamicRef& site, std::string_view declared,
                         std::string_view actual, const Method& body) {
    constexpr const char* kSerialized = "java/lang/invoke/SerializedLambda";
    writer_.op(Opcode::New, writer_.class_entry(kSerialized));
    writer_.op(Opcode::Dup);
    writer_.op(Opcode::LdcW, writer_.class_entry(capturing.name));
    for (const std::string_view text :
         {class_name_of_descriptor(return_descriptor(site.descriptor)), site.name, declared})
      writer_.load_string(text);
    writer_.op(Opcode::Sipush, static_cast<u16>(ReferenceKind::InvokeStatic));
    for (const std::string_view text : {body.holder->name, body.name, body.descriptor, actual})
      writer_.load_string(text);
    writer_.op(Opcode::Sipush, static_cast<u16>(captured_.size()));
    writer_.op(Opcode::Anewarray, writer_.class_entry("java/lang/Object"));
    for (std::size_t i = 0; i < captured_.size(); ++i) {
      writer_.op(Opcode::Dup);
      writer_.op(Opcode::Sipush, static_cast<u16>(i));
      writer_.load("L", 0);
      use_captured(Opcode::Getfield, i);
      convert(*captured_[i], object_class());
      writer_.op(Opcode::Aastore);
    }
    writer_.use_member(Opcode::Invokespecial, kSerialized, "<init>",
                       "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ILjava/lang/String;"
                       "Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;[Ljava/lang/Object;)V");
    writer_.end_method(kAccPrivate | kAccFinal, "writeReplace", "()Ljava/lang/Object;");
  }

  // A lambda that captures nothing has one instance, which its factory is handed as the call's appendix.
  const ClassWriter& finish(std::string_view site_descriptor) {
    const std::string constructor = fmt::format(
        "{}V", site_descriptor.substr(0, site_descriptor.size() - return_descriptor(site_descriptor).size()));
    writer_.load("L", 0);
    writer_.use_member(Opcode::Invokespecial, "java/lang/Object", "<init>", "()V");
    unsigned slot = 1;
    for (std::size_t i = 0; i < captured_.size(); ++i) {
      const std::string type = captured_[i]->descriptor();
      writer_.add_field(kAccPrivate | kAccFinal, field_name(i), type);
      writer_.load("L", 0);
      writer_.load(type, std::exchange(slot, slot + slots_of(type[0])));
      use_captured(Opcode::Putfield, i);
    }
    writer_.end_method(kAccPrivate, "<init>", constructor);

    const std::string_view factory = captured_.empty() ? "(Ljava/lang/Object;)Ljava/lang/Object;" : site_descriptor;
    if (!captured_.empty()) {
      writer_.op(Opcode::New, writer_.class_entry(name_));
      writer_.op(Opcode::Dup);
    }
    writer_.load_arguments(factory);
    if (!captured_.empty()) writer_.use_member(Opcode::Invokespecial, name_, "<init>", constructor);
    writer_.end_method(kAccPrivate | kAccStatic | kAccSynthetic, "get$Lambda", factory);
    return writer_;
  }

 private:
  static std::string field_name(std::size_t position) { return fmt::format("arg${}", position + 1); }

  void use_captured(Opcode opcode, std::size_t position) {
    writer_.use_member(opcode, name_, field_name(position), captured_[position]->descriptor());
  }
  void cast_to(const Class& type) { writer_.op(Opcode::Checkcast, writer_.class_entry(type.name)); }

  bool convert(const Class& from, const Class& to) {
    if (from.is_primitive() == to.is_primitive()) return from.is_subtype_of(to);
    const Class& primitive = from.is_primitive() ? from : to;
    if (primitive.kind == Kind::Void) return false;
    const Class& wrapper = box_class(thread_, primitive.kind);
    if (from.is_primitive()) {
      writer_.use_member(Opcode::Invokestatic, wrapper.name, "valueOf",
                         fmt::format("({}){}", from.descriptor(), wrapper.descriptor()));
      return wrapper.is_subtype_of(to);
    }
    writer_.use_member(Opcode::Invokevirtual, wrapper.name, fmt::format("{}Value", to.name), "()" + to.descriptor());
    return &from == &wrapper;
  }

  bool convert_result(const Class& result, const Class& actual, const Class& declared) {
    if (declared.kind == Kind::Void) return true;  // A return drops whatever is on the stack.
    if (result.is_primitive() || declared.is_primitive()) return convert(result, actual);
    if (!result.is_subtype_of(declared)) cast_to(declared);
    return true;
  }

  Thread& thread_;
  std::string name_;
  std::vector<Class*> captured_;
  ClassWriter writer_;
};

// `arguments` start with the interface method's type, the implementation, and the type that is enforced.
std::optional<LinkedCall> make_lambda(Thread& thread, Class& from, const DynamicRef& site, IndexList arguments,
                                      bool is_serializable) {
  static KnownClass serializable{"java/io/Serializable"};
  static std::atomic<u64> lambda_count = 0;
  const ConstantPoolView& pool = from.pool;
  if (pool.tag(arguments[0]) != ConstantTag::MethodType || pool.tag(arguments[1]) != ConstantTag::MethodHandle ||
      pool.tag(arguments[2]) != ConstantTag::MethodType) {
    return std::nullopt;
  }
  const std::string_view declared_type = pool.method_type(arguments[0]);
  const std::string_view actual_type = pool.method_type(arguments[2]);
  const Signature factory = load_signature(thread, from, site.descriptor);
  const bool inherits_serializable = factory.result->is_subtype_of(serializable(thread));
  if (!factory.result->is_interface() || (inherits_serializable && !is_serializable)) return std::nullopt;
  const Signature declared = load_signature(thread, from, declared_type);
  const std::optional<Implementation> target = find_implementation(thread, from, pool.method_handle(arguments[1]));
  if (!target || (is_serializable && !target->method->is_static())) return std::nullopt;
  const Signature actual = load_signature(thread, from, actual_type);

  const std::string_view interfaces[]{factory.result->name, serializable(thread).name};
  LambdaWriter writer{thread, fmt::format("{}$$Lambda${}", from.name, ++lambda_count), factory,
                      std::span{interfaces}.first(is_serializable && !inherits_serializable ? 2 : 1)};
  if (!writer.write_call(site.name, declared_type, declared, actual, *target)) return std::nullopt;
  if (is_serializable) writer.write_replacement(from, site, declared_type, actual_type, *target->method);
  Class& type = define_beside(thread, from, writer.finish(site.descriptor));
  type.methods.back().traits |= kInjected | kForceInline;
  initialize_class(thread, type);
  return LinkedCall{&type.methods.back(),
                    factory.parameters.empty() ? from.home->keep(new_object(thread, type)) : nullptr};
}

}  // namespace

std::optional<LinkedCall> link_lambda(Thread& thread, Class& from, const DynamicRef& site, IndexList arguments) {
  return arguments.size() == 3 ? make_lambda(thread, from, site, arguments, false) : std::nullopt;
}

std::optional<LinkedCall> link_serializable_lambda(Thread& thread, Class& from, const DynamicRef& site,
                                                   IndexList arguments) {
  constexpr i32 kSerializableWithBridges = 5;  // What javac writes, with a count of no bridges after it.
  const auto is = [&](std::size_t position, i32 value) {
    return from.pool.tag(arguments[position]) == ConstantTag::Integer &&
           from.pool.int_value(arguments[position]) == value;
  };
  const bool is_plain = arguments.size() == 5 && is(3, kSerializableWithBridges) && is(4, 0);
  return is_plain ? make_lambda(thread, from, site, arguments, true) : std::nullopt;
}

}  // namespace jarhost::vm
