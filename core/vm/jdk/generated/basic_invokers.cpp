#include "core/vm/jdk/generated/basic_invokers.hpp"

#include <map>
#include <mutex>

#include "core/vm/jdk/generated/class_writer.hpp"
#include "core/vm/loading/linking.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/runtime/thread.hpp"

namespace jarhost::vm {

Method& basic_invoker(Thread& thread, const Method& polymorphic, std::string_view descriptor) {
  static std::mutex mutex;
  static auto& made = *new std::map<std::string, Method*>;
  const std::string called = erased_descriptor(descriptor);
  const std::string key = std::string{polymorphic.name} + called;
  if (const std::lock_guard lock{mutex}; made.contains(key)) return *made[key];

  const std::string own = polymorphic.is_static() ? called : "(Ljava/lang/Object;" + called.substr(1);
  ClassWriter writer{"java/lang/invoke/BasicInvoker"};
  writer.load_arguments(own);
  writer.use_member(polymorphic.is_static() ? Opcode::Invokestatic : Opcode::Invokevirtual, polymorphic.holder->name,
                    polymorphic.name, called);
  writer.end_method(kAccStatic, polymorphic.name, own);

  const HandleScope scope{thread};
  Class& type =
      define_class(thread, boot_loader(),
                   {.bytes = writer.finish(), .source = polymorphic.holder->name, .hidden = true, .strong = true});
  type.methods[0].traits |= kForceInline | kCompiledLambdaForm;
  type.traits |= kMagicAccessor;  // Its receiver is only an Object, which would not verify.
  initialize_class(thread, type);
  const std::lock_guard lock{mutex};
  return *made.try_emplace(key, type.methods.data()).first->second;
}

}  // namespace jarhost::vm
