#include "core/vm/jdk/generated/direct_call_sites.hpp"

#include "core/vm/base/options.hpp"
#include "core/vm/loading/access.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/runtime/exceptions.hpp"

namespace jarhost::vm {
namespace {

struct DirectBootstrap {
  std::string_view class_name;
  std::string_view name;
  std::string_view descriptor;
  decltype(&link_lambda) link;
};

constexpr DirectBootstrap kDirectBootstraps[]{
    {"java/lang/invoke/LambdaMetafactory", "metafactory",
     "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/invoke/"
     "MethodType;"
     "Ljava/lang/invoke/MethodHandle;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;",
     link_lambda},
    {"java/lang/invoke/LambdaMetafactory", "altMetafactory",
     "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;[Ljava/lang/Object;)"
     "Ljava/lang/invoke/CallSite;",
     link_serializable_lambda},
    {"java/lang/invoke/StringConcatFactory", "makeConcatWithConstants",
     "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/String;"
     "[Ljava/lang/Object;)Ljava/lang/invoke/CallSite;",
     link_concatenation},
};

}  // namespace

Class& define_beside(Thread& thread, Class& from, const ClassWriter& writer) {
  static KnownField<Object*> domain{"java/lang/Class", "vm_protection_domain"};
  Class& nest_host = nest_host_of(thread, from);
  return define_class(thread, *from.loader,
                      {.bytes = writer.finish(),
                       .protection_domain = thread.hold(domain.get(from.mirror())),
                       .source = from.java_name(),
                       .hidden = true,
                       .strong = true,
                       .nest_host = &nest_host});
}

std::optional<LinkedCall> link_call_site_directly(Thread& thread, Class& from, u16 index) {
  // Only the JDK's own factory obeys these.
  static const bool is_tuned = std::ranges::any_of(
      vm_options.properties, [](const auto& property) { return property.first.starts_with("jdk.internal.lambda."); });
  if (is_tuned) return std::nullopt;
  constexpr int kMostSlots = 200;
  const DynamicRef site = from.pool.dynamic(index);
  const BootstrapMethod bootstrap = bootstrap_method(from.pool, from.attributes, site.bootstrap_index);
  const MethodHandleRef handle = from.pool.method_handle(bootstrap.method_handle_index);
  // No other class can name a hidden one.
  if (handle.kind != ReferenceKind::InvokeStatic || from.has(kHiddenClass)) return std::nullopt;
  if (from.pool.tag(handle.member_index) != ConstantTag::Methodref || parameter_slots(site.descriptor) > kMostSlots)
    return std::nullopt;
  const MemberRef method = from.pool.member_ref(handle.member_index);
  for (const DirectBootstrap& direct : kDirectBootstraps) {
    if (method.class_name != direct.class_name || method.name != direct.name || method.descriptor != direct.descriptor)
      continue;
    try {
      return direct.link(thread, from, site, bootstrap.arguments);
    } catch (const JavaThrow&) {
      if (!pending_is(thread, JavaError::Linkage) || pending_is(thread, JavaError::ExceptionInInitializer)) throw;
      thread.take_exception();
    }
  }
  return std::nullopt;
}

}  // namespace jarhost::vm
