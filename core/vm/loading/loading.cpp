#include "core/vm/loading/loading.hpp"

#include <array>

#include "core/vm/base/options.hpp"
#include "core/vm/jdk/boot_classes.hpp"
#include "core/vm/jdk/java_threads.hpp"
#include "core/vm/jdk/mirrors.hpp"
#include "core/vm/jdk/reflection.hpp"
#include "core/vm/jdk/strings.hpp"
#include "core/vm/loading/class_builder.hpp"
#include "core/vm/loading/class_space.hpp"
#include "core/vm/loading/constraints.hpp"
#include "core/vm/loading/descriptions.hpp"
#include "core/vm/loading/modules.hpp"
#include "core/vm/loading/pending_loads.hpp"
#include "core/vm/loading/supertypes.hpp"
#include "core/vm/runtime/calls.hpp"
#include "core/vm/runtime/exceptions.hpp"
#include "core/vm/runtime/monitors.hpp"

namespace jarhost::vm {
namespace {

struct PrimordialClasses {
  Class* object = nullptr;
  Class* mirror = nullptr;  // Until it is set, classes are made without mirrors.
  std::array<Class*, 2> array_interfaces{};
  std::array<Class*, static_cast<std::size_t>(Kind::Reference)> primitives{};
} primordial;

class Unpin {
 public:
  explicit Unpin(Loader& loader) : loader_(loader) {}
  Unpin(const Unpin&) = delete;
  Unpin& operator=(const Unpin&) = delete;
  ~Unpin() { --loader_.pins; }

 private:
  Loader& loader_;
};

ClassFile parse_or_raise(Thread& thread, const Definition& definition, bool trusted) {
  auto parsed = parse_class_file(
      definition.bytes, {trusted, vm_options.enable_preview, definition.hidden ? std::string_view{} : definition.name});
  if (auto* file = std::get_if<ClassFile>(&parsed)) return std::move(*file);
  const auto& error = std::get<ClassFileError>(parsed);
  constexpr JavaError kErrors[]{JavaError::ClassFormat, JavaError::UnsupportedClassVersion, JavaError::NoClassDefFound};
  raise(thread, kErrors[static_cast<int>(error.kind)], error.message);
}

[[noreturn]] void raise_duplicate(Thread& thread, const Loader& loader, const Class& earlier) {
  raise(thread, JavaError::Linkage,
        fmt::format("loader {} attempted duplicate {} definition for {}. ({})", describe_loader(loader),
                    kind_word(earlier), earlier.java_name(), describe_lineage(earlier)));
}

// Makes `type` what its name means in `loader`.
void enter_or_raise(Thread& thread, Loader& loader, Class& type) {
  const Class& entered = enter_within_constraints(loader, type);
  if (&entered == &type) return;
  if (loader.find(type.name) != nullptr) raise_duplicate(thread, loader, entered);
  raise(thread, JavaError::Linkage,
        fmt::format("loader constraint violation: loader {} wants to load {} {}. A different {} with the same name was "
                    "previously loaded by {}. ({})",
                    describe_loader(loader), kind_word(type), type.java_name(), kind_word(entered),
                    describe_loader(*entered.loader), describe_lineage(entered)));
}

void announce(Thread& thread, Class& type, const Definition& definition) {
  static KnownMethod add_class{"java/lang/ClassLoader", "addClass", "(Ljava/lang/Class;)V"};
  if (vm_options.verbose_class) {
    log_line("class,load", fmt::format("{} source: {}", type.java_name(),
                                       definition.source.empty() ? "__JVM_DefineClass__" : definition.source));
  }
  const Handle mirror = thread.hold(type.mirror());
  if (!type.loader->is_boot() && !definition.hidden)
    call(thread, add_class, thread.hold(type.loader->object()), mirror);
}

Class* load_from_image(Thread& thread, std::string_view name) {
  const std::optional<BootClassFile> file = find_boot_class(name);
  if (!file) return nullptr;
  std::optional<ImageClassClaim> claim;
  if (file->storage.empty()) claim.emplace(thread, name);
  if (Class* earlier = boot_loader().find(name)) return earlier;
  try {
    return &define_class(
        thread, boot_loader(),
        {.bytes = file->bytes, .name = name, .source = file->source, .bytes_are_permanent = file->storage.empty()});
  } catch (const JavaThrow&) {
    Class* earlier = boot_loader().find(name);  // Another thread may have been quicker.
    if (earlier == nullptr || !pending_is(thread, JavaError::Linkage)) throw;
    thread.take_exception();
    return earlier;
  }
}

// Two threads that start at different classes of a circular hierarchy would each wait for the other's lock on a name.
// So before it asks for a class that is under way, a thread follows its supertypes itself, and finds the circle.
void look_for_circle(Thread& thread, Loader& loader, std::string_view name) {
  if (const std::optional<std::string> supertype = PendingLoad::supertype_awaited_elsewhere(loader, name))
    load_supertype(thread, loader, name, *supertype);
}

// A loader that is not parallel capable may give up its lock in loadClass() by waiting on it, as old ones do to avoid
// deadlock. They count on being woken when another thread wants the same class, and on the first one to finish it.
void let_other_thread_finish(Thread& thread, Loader& loader, Handle class_loader, std::string_view name) {
  if (!PendingLoad::await(loader, name)) return;
  notify_monitor(thread, class_loader.get(), true);
  bool was_interrupted = false;
  do {
    try {
      wait_on_monitor(thread, class_loader.get(), 0);
    } catch (const JavaThrow&) {
      if (thread.doom != nullptr || !pending_is(thread, JavaError::Interrupted)) throw;
      thread.take_exception();
      was_interrupted = true;
    }
  } while (PendingLoad::await(loader, name));
  if (was_interrupted) set_interrupted(thread.object());
}

Object* call_load_class(Thread& thread, Loader& loader, Handle class_loader, std::string_view name) {
  static KnownMethod load{"java/lang/ClassLoader", "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;"};
  static KnownField<Object*> lock_map{"java/lang/ClassLoader", "parallelLockMap"};
  const Handle java_name = thread.hold(new_string(thread, dotted_name(name)));
  if (lock_map.get(class_loader.get()) != nullptr) {
    look_for_circle(thread, loader, name);
    return call<Object*>(thread, load, class_loader, java_name);
  }
  const MonitorHold one_at_a_time{thread, class_loader};
  look_for_circle(thread, loader, name);
  let_other_thread_finish(thread, loader, class_loader, name);
  if (const Class* type = loader.find(name)) return type->mirror();
  const PendingLoad pending{loader, name};
  const auto wake_others = [&] {
    if (pending.is_awaited()) notify_monitor(thread, class_loader.get(), true);
  };
  try {
    auto* mirror = call<Object*>(thread, load, class_loader, java_name);
    wake_others();
    return mirror;
  } catch (const JavaThrow&) {
    wake_others();
    throw;
  }
}

Class* load_through_java(Thread& thread, Loader& loader, std::string_view name) {
  const Handle class_loader = thread.hold(loader.object());
  Class* type = nullptr;
  if (is_reflection_loader(loader)) {
    type = try_load_class(thread, loader_of(loader_parent.get(class_loader.get())), name);
  } else if (Object* mirror = call_load_class(thread, loader, class_loader, name)) {
    type = &class_of_mirror(mirror);
  }
  if (type == nullptr || type->name != name || type->is_primitive() || type->is_revoked()) return nullptr;
  enter_or_raise(thread, loader, *type);
  return type;
}

Class* try_load_array(Thread& thread, Loader& loader, std::string_view name) {
  if (!is_valid_field_descriptor(name)) return nullptr;
  const std::size_t dimensions = name.find_first_not_of('[');
  const std::string_view element = name.substr(dimensions);
  Class* type = element[0] == 'L' ? try_load_class(thread, loader, class_name_of_descriptor(element))
                                  : &primitive_class(kind_of(element[0]));
  for (std::size_t i = 0; type != nullptr && i < dimensions; ++i) type = &array_of(thread, *type);
  return type;
}

}  // namespace

Class* try_load_class(Thread& thread, Loader& loader, std::string_view name) {
  if (name.empty()) return nullptr;
  if (name[0] == '[') return try_load_array(thread, loader, name);
  if (Class* type = loader.find(name)) return type;
  const HandleScope scope{thread};
  return loader.is_boot() ? load_from_image(thread, name) : load_through_java(thread, loader, name);
}

Class& load_class(Thread& thread, Loader& loader, std::string_view name) {
  try {
    if (Class* type = try_load_class(thread, loader, name)) return *type;
  } catch (const JavaThrow&) {
    if (!pending_is(thread, JavaError::ClassNotFound)) throw;
  }
  const HandleScope scope{thread};
  raise(thread, JavaError::NoClassDefFound, name, thread.hold(thread.take_exception()));
}

Class& load_descriptor(Thread& thread, Loader& loader, std::string_view descriptor) {
  return is_reference_descriptor(descriptor) ? load_class(thread, loader, class_name_of_descriptor(descriptor))
                                             : primitive_class(kind_of(descriptor[0]));
}

Class& define_class(Thread& thread, Loader& loader, const Definition& definition) {
  if (loader.revoked) {
    raise(thread, JavaError::NoClassDefFound, fmt::format("{} (its plugin has been stopped)", definition.name));
  }
  thread.hold(loader.object());
  const bool trusted = loader.is_boot() && !vm_options.verify_jdk;
  const ClassFile file =
      parse_or_raise(thread, definition, trusted && (definition.bytes_are_permanent || definition.hidden));
  if (!loader.is_trusted && file.name().starts_with("java/")) {
    raise(thread, JavaError::Security,
          fmt::format("Class loader (instance of): {} tried to load prohibited package name: {}",
                      loader.object()->type().java_name(), dotted_name(file.name().substr(0, file.name().rfind('/')))));
  }
  const Supertypes supertypes = load_supertypes(thread, loader, file);
  if (Class* earlier = definition.hidden ? nullptr : loader.find(file.name()))
    raise_duplicate(thread, loader, *earlier);

  const bool lives_alone = definition.hidden && !definition.strong;
  Loader& home = lives_alone ? new_hidden_home(loader) : loader;
  if (!lives_alone) ++home.pins;
  const Unpin unpin{home};
  Class& type = build_class(thread, {file, definition, loader, home, supertypes.super, supertypes.interfaces});
  if (definition.nest_host != nullptr) home.depend_on(*definition.nest_host->home);
  if (definition.hidden) type.nest_host = definition.nest_host != nullptr ? definition.nest_host : &type;
  try {
    if (!trusted || !definition.bytes_are_permanent) check_supertypes(thread, type);
    if (primordial.mirror != nullptr) {
      create_mirror(thread, *primordial.mirror, type, definition.protection_domain, definition.class_data);
    }
  } catch (const JavaThrow&) {
    free_class_record(type);
    throw;
  }

  // From here the mirror names the record, so even a class that loses its name stays until its loader goes.
  home.adopt(type);
  if (!definition.hidden) enter_or_raise(thread, loader, type);
  announce(thread, type, definition);
  return type;
}

Class& array_of(Thread& thread, Class& component) {
  if (Class* type = component.array_type.load(std::memory_order_acquire)) return *type;
  if (component.kind == Kind::Void || component.name.find_first_not_of('[') >= kMaxArrayDimensions) {
    raise(thread, JavaError::IllegalArgument);
  }
  const HandleScope scope{thread};
  thread.hold(component.mirror());
  Class& type = build_array_class(thread, component, primordial.array_interfaces);
  create_mirror(thread, *primordial.mirror, type);
  type.home->adopt(type);
  publish_class(type);
  Class* earlier = nullptr;
  return component.array_type.compare_exchange_strong(earlier, &type) ? type : *earlier;
}

Class& primitive_class(Kind kind) { return *primordial.primitives[static_cast<std::size_t>(kind)]; }
Class& primitive_array_class(Kind element) { return *primitive_class(element).array_type; }
Class& object_class() { return *primordial.object; }

void load_primordial_classes(Thread& thread) {
  Loader& boot = boot_loader();
  primordial.object = &load_class(thread, boot, "java/lang/Object");
  primordial.array_interfaces = {&load_class(thread, boot, "java/lang/Cloneable"),
                                 &load_class(thread, boot, "java/io/Serializable")};
  primordial.mirror = &load_class(thread, boot, "java/lang/Class");
  for (Class* type : boot.classes) {
    create_mirror(thread, *primordial.mirror, *type);
    boot.may_hold_young = true;
  }
  for (std::size_t i = 0; i < primordial.primitives.size(); ++i) {
    Class& type = build_primitive_class(thread, static_cast<Kind>(i));
    create_mirror(thread, *primordial.mirror, type);
    boot.adopt(type);
    primordial.primitives[i] = &type;
    if (type.kind != Kind::Void) array_of(thread, type);
  }
}

}  // namespace jarhost::vm
