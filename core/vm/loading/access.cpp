#include "core/vm/loading/access.hpp"

#include "core/vm/jdk/strings.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/loading/modules.hpp"
#include "core/vm/loading/resolution.hpp"
#include "core/vm/runtime/calls.hpp"
#include "core/vm/runtime/exceptions.hpp"

namespace jarhost::vm {
namespace {

const Class& element_of(const Class& type) { return type.is_array() ? element_of(*type.component) : type; }

struct NestClaim {
  Class* host;
  std::string failure = {};
};

NestClaim check_nest_claim(Thread& thread, Class& type) {
  static KnownField<Object*> message{"java/lang/Throwable", "detailMessage"};
  const u16 index =
      type.class_bytes.empty() || type.has(kHiddenClass) ? 0 : nest_host_index(type.pool, type.attributes);
  if (index == 0) return {&type};
  try {
    Class& host = resolve_class(thread, type, index);
    const auto refuse = [&](std::string_view reason) {
      return NestClaim{
          &type, fmt::format("Type {} (loader: {}) is not a nest member of type {} (loader: {}): {}", type.java_name(),
                             describe_loader(*type.loader), host.java_name(), describe_loader(*host.loader), reason)};
    };
    if (!in_same_package(host, type)) return refuse("types are in different packages");
    if (host.is_array() || host.is_revoked()) return refuse("host is not an instance class");
    for (const u16 member : nest_members(host.pool, host.attributes)) {
      if (host.pool.class_name(member) == type.name) return {&host};
    }
    return refuse("current type is not listed as a nest member");
  } catch (const JavaThrow&) {
    static KnownClass vm_error{"java/lang/VirtualMachineError"};
    if (vm_error.has_instance(decode(thread.exception))) throw;
    Object* error = thread.take_exception();
    return {&type, fmt::format("Nest host resolution of {} with host {} failed: {}: {}", type.java_name(),
                               type.pool.class_name(index), error->type().java_name(),
                               message.get(error) == nullptr ? "" : to_utf8(message.get(error)))};
  }
}

std::string explain_nests(Thread& thread, Class& one, Class& other) {
  const std::string first = check_nest_claim(thread, one).failure;
  const std::string second = check_nest_claim(thread, other).failure;
  if (first.empty() && second.empty()) return {};
  return fmt::format(", ({}{}{})", first, first.empty() || second.empty() ? "" : ", ", second);
}

}  // namespace

Class& nest_host_of(Thread& thread, Class& type) {
  if (type.nest_host.load() == nullptr) type.nest_host = check_nest_claim(thread, type).host;
  return *type.nest_host;
}

bool can_access_class(const Class& from, const Class& target) {
  const Class& element = element_of(target);
  if (element.is_primitive() || in_same_package(from, element) || from.has(kMagicAccessor)) return true;
  return element.is(kAccPublic) && is_exported_to(element, from);
}

bool can_access_member(Thread& thread, Class& from, const Class& named, const Member& member) {
  Class& holder = *member.holder;
  if (member.is(kAccPublic) || &from == &holder || from.has(kMagicAccessor)) return true;
  if (member.is(kAccPrivate)) {
    return in_same_package(from, holder) && &nest_host_of(thread, from) == &nest_host_of(thread, holder);
  }
  if (in_same_package(from, holder)) return true;
  if (!member.is(kAccProtected)) return false;
  if (named.is_array() && member.name == "clone") return true;
  return from.is_subtype_of(holder) && (member.is_static() || from.is_subtype_of(named) || named.is_subtype_of(from));
}

void check_package_access(Thread& thread, const Class& from, const Loader& asked, const Class& target) {
  static KnownClass system{"java/lang/System"};
  static KnownField<Object*> manager{"java/lang/System", "security"};
  static KnownField<Object*> domain{"java/lang/Class", "vm_protection_domain"};
  static KnownMethod check{"java/lang/ClassLoader", "checkPackageAccess",
                           "(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V"};
  if (asked.is_boot() || domain.get(from.mirror()) == nullptr) return;
  if (manager.get(system(thread).mirror()) == nullptr) return;
  const HandleScope scope{thread};
  call(thread, check, thread.hold(asked.object()), thread.hold(element_of(target).mirror()),
       thread.hold(domain.get(from.mirror())));
}

void check_class_access(Thread& thread, const Class& from, const Class& target) {
  if (can_access_class(from, target)) return;
  const Class& element = element_of(target);
  raise(thread, JavaError::IllegalAccess,
        element.is(kAccPublic) ? explain_module_refusal(element, from)
                               : fmt::format("failed to access class {} from class {} ({})", element.java_name(),
                                             from.java_name(), describe_locations(element, from)));
}

void check_member_access(Thread& thread, Class& from, const Class& named, const Member& member) {
  if (can_access_member(thread, from, named, member)) return;
  const std::string nests = member.is(kAccPrivate) ? explain_nests(thread, from, *member.holder) : "";
  const std::string what =
      member.descriptor[0] == '('
          ? fmt::format("method '{}'", describe_method(member.holder->name, member.name, member.descriptor))
          : fmt::format("field {}.{}", member.holder->java_name(), member.name);
  raise(thread, JavaError::IllegalAccess,
        fmt::format("class {} tried to access {}{}{}{} ({}){}", from.java_name(),
                    member.is(kAccAbstract) ? "abstract " : "", member.is(kAccProtected) ? "protected " : "",
                    member.is(kAccPrivate) ? "private " : "", what, describe_locations(from, *member.holder), nests));
}

}  // namespace jarhost::vm
