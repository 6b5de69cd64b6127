#include "core/vm/loading/resolution.hpp"

#include "core/vm/jdk/method_handles.hpp"
#include "core/vm/jdk/strings.hpp"
#include "core/vm/loading/access.hpp"
#include "core/vm/loading/constraints.hpp"
#include "core/vm/loading/descriptions.hpp"
#include "core/vm/loading/loading.hpp"
#include "core/vm/loading/lookup.hpp"
#include "core/vm/loading/modules.hpp"
#include "core/vm/runtime/calls.hpp"
#include "core/vm/runtime/exceptions.hpp"

namespace jarhost::vm {
namespace {

// Not the error itself, whose stack trace would keep the classes of whoever came first alive.
struct RememberedError {
  Class* type;
  Ref* message;
  RememberedError* cause;
};

KnownField<Object*> throwable_message{"java/lang/Throwable", "detailMessage"};
KnownField<Object*> throwable_cause{"java/lang/Throwable", "cause"};

RememberedError* remember_error(Loader& home, Object* error, bool with_cause) {
  auto& remembered = home.arena.make<RememberedError>();
  remembered.type = &error->type();
  while (!remembered.type->loader->is_boot()) remembered.type = remembered.type->super;
  remembered.message = home.keep(throwable_message.get(error));
  Object* cause = throwable_cause.get(error);
  if (with_cause && cause != nullptr && cause != error &&
      cause->type().declared_method("<init>", "(Ljava/lang/String;)V") != nullptr) {
    remembered.cause = remember_error(home, cause, false);
  }
  return &remembered;
}

Object* recall_error(Thread& thread, const RememberedError& remembered) {
  const HandleScope scope{thread};
  const Handle cause = thread.hold(remembered.cause == nullptr ? nullptr : recall_error(thread, *remembered.cause));
  if (*remembered.message == Ref::Null) return new_exception(thread, *remembered.type, {}, cause);
  return new_exception(thread, *remembered.type, to_utf8(decode(*remembered.message)), cause);
}

void constrain_loaders(Thread& thread, const Class& from, const Member& member) {
  const std::string_view clash = impose_constraints(member.descriptor, *from.loader, *member.holder->loader);
  if (clash.empty()) return;
  const Class& holder = *member.holder;
  const bool is_method = member.descriptor[0] == '(';
  const std::string subject =
      is_method ? fmt::format("method '{}'", describe_method(holder.name, member.name, member.descriptor))
                : fmt::format("field \"{}\" of type {},", member.name, source_type_name(clash));
  raise(
      thread, JavaError::Linkage,
      fmt::format("loader constraint violation: when resolving {} the class loader {} of the current class, {}, and "
                  "the class loader {} for the {}'s defining {}, {}, have different Class objects for type {} ({}; {})",
                  subject, describe_loader(*from.loader), from.java_name(), describe_loader(*holder.loader),
                  is_method ? "method" : "field", kind_word(holder), holder.java_name(), source_type_name(clash),
                  describe_lineage(from), describe_lineage(holder)));
}

}  // namespace

void* resolve_once(Thread& thread, Class& from, std::atomic<void*>& outcome, FunctionRef<void*()> resolve) {
  constexpr std::uintptr_t kFailed = 1;
  void* known = outcome.load(std::memory_order_acquire);
  if (known == nullptr) {
    try {
      // With some slack, so that a `finally` block can be linked in a frame that has just overflowed.
      constexpr std::uintptr_t kSlack = 8192;
      if (reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) < thread.native_stack_limit - kSlack)
        raise_stack_overflow(thread);
      const HandleScope scope{thread};
      void* result = resolve();
      if (outcome.compare_exchange_strong(known, result)) return result;
    } catch (const JavaThrow&) {
      if (!pending_is(thread, JavaError::Linkage)) throw;
      char* failure = reinterpret_cast<char*>(remember_error(*from.home, decode(thread.exception), true)) + kFailed;
      if (outcome.compare_exchange_strong(known, failure)) throw;
      thread.take_exception();
    }
  }
  if ((reinterpret_cast<std::uintptr_t>(known) & kFailed) == 0) return known;
  raise(thread, recall_error(thread, *reinterpret_cast<RememberedError*>(static_cast<char*>(known) - kFailed)));
}

Class& resolve_class(Thread& thread, Class& from, u16 index) {
  return *static_cast<Class*>(resolve_once(thread, from, from.resolved[index], [&] {
    const std::string_view name = from.pool.class_name(index);
    if (from.has(kHiddenClass) && name == from.pool.class_name(from.this_class_index)) return &from;
    Class& type = load_class(thread, *from.loader, name);
    check_package_access(thread, from, *from.loader, type);
    check_class_access(thread, from, type);
    return &type;
  }));
}

Field& resolve_field_in(Thread& thread, Class* from, Class& named, std::string_view name, std::string_view descriptor) {
  if (named.is_revoked()) raise_revoked(thread, named);
  Field* field = find_field(named, name, descriptor);
  if (field == nullptr) raise(thread, JavaError::NoSuchField, name);
  if (from != nullptr) {
    check_member_access(thread, *from, named, *field);
    constrain_loaders(thread, *from, *field);
  }
  return *field;
}

Method& resolve_method_in(Thread& thread, Class* from, Class& named, std::string_view name,
                          std::string_view descriptor) {
  if (named.is_revoked()) raise_revoked(thread, named);
  Method* method = find_method(named, name, descriptor);
  if (method == nullptr) {
    raise(thread, JavaError::NoSuchMethod, fmt::format("'{}'", describe_method(named.name, name, descriptor)));
  }
  if (method->is_constructor() && method->holder != &named) {
    raise(thread, JavaError::NoSuchMethod,
          fmt::format("{}: method '{}' not found", named.java_name(), describe_method("", name, descriptor)));
  }
  if (from != nullptr) {
    check_member_access(thread, *from, named, *method);
    constrain_loaders(thread, *from, *method);
  }
  return *method;
}

Field& resolve_field(Thread& thread, Class& from, u16 index) {
  return *static_cast<Field*>(resolve_once(thread, from, from.resolved[index], [&] {
    const MemberRef ref = from.pool.member_ref(index);
    return &resolve_field_in(thread, &from, resolve_class(thread, from, ref.class_index), ref.name, ref.descriptor);
  }));
}

Method& resolve_method(Thread& thread, Class& from, u16 index) {
  return *static_cast<Method*>(resolve_once(thread, from, from.resolved[index], [&] {
    const MemberRef ref = from.pool.member_ref(index);
    Class& named = resolve_class(thread, from, ref.class_index);
    if (named.is_interface() != (from.pool.tag(index) == ConstantTag::InterfaceMethodref)) {
      raise(thread, JavaError::IncompatibleClassChange,
            named.is_interface() ? fmt::format("Found interface {}, but class was expected", named.java_name())
                                 : fmt::format("Found class {}, but interface was expected", named.java_name()));
    }
    return &resolve_method_in(thread, &from, named, ref.name, ref.descriptor);
  }));
}

Ref* resolve_object(Thread& thread, Class& from, u16 index) {
  const ConstantTag tag = from.pool.tag(index);
  if (tag == ConstantTag::Class) return &resolve_class(thread, from, index).mirror_ref;
  return static_cast<Ref*>(resolve_once(thread, from, from.resolved[index], [&] {
    switch (tag) {
      case ConstantTag::String: return from.home->keep(new_interned_string(thread, from.pool.string(index)));
      case ConstantTag::MethodType: return from.home->keep(method_type_of(thread, from, from.pool.method_type(index)));
      case ConstantTag::MethodHandle: return from.home->keep(link_method_handle_constant(thread, from, index));
      default: return from.home->keep(link_dynamic_constant(thread, from, index));
    }
  }));
}

}  // namespace jarhost::vm
