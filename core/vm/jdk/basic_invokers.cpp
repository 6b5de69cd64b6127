#include "core/vm/jdk/basic_invokers.hpp"

#include <map>
#include <mutex>
#include <vector>

#include "core/vm/classfile/opcodes.hpp"
#include "core/vm/loading/linking.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {
namespace {

std::string erase_types(std::string_view descriptor) {
  const auto erase = [](std::string_view type) { return is_reference_descriptor(type) ? "Ljava/lang/Object;" : type; };
  std::string erased = "(";
  for (const std::string_view parameter : Parameters{descriptor}) erased += erase(parameter);
  return erased.append(")").append(erase(return_descriptor(descriptor)));
}

// The loads, and the returns, are in the order int, long, float, double, reference.
u8 typed_opcode(Opcode int_opcode, char letter) {
  const std::size_t step = std::string_view{"IJFDLV"}.find(letter);
  return static_cast<u8>(static_cast<u8>(int_opcode) + (step == std::string_view::npos ? 0 : step));
}

struct ByteWriter {
  std::vector<u8> bytes;

  void put_u2(std::initializer_list<std::size_t> values) {
    for (const std::size_t value : values)
      bytes.insert(bytes.end(), {static_cast<u8>(value >> 8), static_cast<u8>(value)});
  }
  void put_entry(ConstantTag tag, std::initializer_list<std::size_t> indices) {
    bytes.push_back(static_cast<u8>(tag));
    put_u2(indices);
  }
  void put_utf8(std::string_view text) {
    put_entry(ConstantTag::Utf8, {text.size()});
    bytes.insert(bytes.end(), text.begin(), text.end());
  }
};

std::vector<u8> write_invoker_class(const Method& polymorphic, const std::string& called) {
  enum Entry : std::size_t {
    kOwnName = 1,
    kObjectName,
    kHandleName,
    kName,
    kCalled,
    kOwn,
    kCode,
    kThis,
    kObject,
    kHandle,
    kNameAndType,
    kTarget,
    kCount
  };
  const std::string own = polymorphic.is_static() ? called : "(Ljava/lang/Object;" + called.substr(1);
  ByteWriter code;
  std::size_t slots = 0;
  for (const std::string_view parameter : Parameters{own}) {
    code.bytes.insert(code.bytes.end(), {typed_opcode(Opcode::Iload, parameter[0]), static_cast<u8>(slots)});
    slots += slots_of(parameter[0]);
  }
  code.bytes.push_back(static_cast<u8>(polymorphic.is_static() ? Opcode::Invokestatic : Opcode::Invokevirtual));
  code.put_u2({kTarget});
  code.bytes.push_back(typed_opcode(Opcode::Ireturn, return_descriptor(own)[0]));

  ByteWriter file;
  file.put_u2({0xcafe, 0xbabe, 0, 52, kCount});
  for (const std::string_view text :
       std::initializer_list<std::string_view>{"java/lang/invoke/BasicInvoker", "java/lang/Object",
                                               polymorphic.holder->name, polymorphic.name, called, own, "Code"}) {
    file.put_utf8(text);
  }
  for (const std::size_t name : {kOwnName, kObjectName, kHandleName}) file.put_entry(ConstantTag::Class, {name});
  file.put_entry(ConstantTag::NameAndType, {kName, kCalled});
  file.put_entry(ConstantTag::Methodref, {kHandle, kNameAndType});
  file.put_u2({kAccFinal | kAccSuper, kThis, kObject, /* interfaces */ 0, /* fields */ 0, /* methods */ 1});
  file.put_u2({kAccStatic, kName, kOwn, /* attributes */ 1});
  constexpr std::size_t kCodeOverhead = 12;
  file.put_u2(
      {kCode, 0, code.bytes.size() + kCodeOverhead, /* stack */ slots + 2, /* locals */ slots, 0, code.bytes.size()});
  file.bytes.insert(file.bytes.end(), code.bytes.begin(), code.bytes.end());
  file.put_u2({/* handlers */ 0, /* code attributes */ 0, /* class attributes */ 0});
  return file.bytes;
}

}  // namespace

Method& basic_invoker(Thread& thread, const Method& polymorphic, std::string_view descriptor) {
  static std::mutex mutex;
  static auto& made = *new std::map<std::string, Method*>;
  const std::string erased = erase_types(descriptor);
  const std::string key = std::string{polymorphic.name} + erased;
  if (const std::lock_guard lock{mutex}; made.contains(key)) return *made[key];

  const HandleScope scope{thread};
  const std::vector<u8> bytes = write_invoker_class(polymorphic, erased);
  Class& type =
      define_class(thread, boot_loader(), {.bytes = bytes, .source = "the VM", .hidden = true, .strong = true});
  type.methods[0].traits |= kForceInline | kCompiledLambdaForm;
  type.traits |= kMagicAccessor;  // Its receiver is only an Object, which would not verify.
  initialize_class(thread, type);
  const std::lock_guard lock{mutex};
  return *made.try_emplace(key, type.methods.data()).first->second;
}

}  // namespace jarhost::vm
