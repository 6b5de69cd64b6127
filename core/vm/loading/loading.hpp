// Finding, loading and defining classes (JVMS §5.3). Names are in internal form and modified UTF-8.
#pragma once

#include <span>
#include <string_view>

#include "core/vm/loading/class.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/runtime/handles.hpp"

namespace jarhost::vm {

// Array names too. Null when there is no such class, unless the loader says so with an exception, which is passed on.
Class* try_load_class(Thread& thread, Loader& loader, std::string_view name);
// Raises NoClassDefFoundError, with the loader's ClassNotFoundException as its cause.
Class& load_class(Thread& thread, Loader& loader, std::string_view name);
// "I", "V", "Ljava/lang/String;", "[I".
Class& load_descriptor(Thread& thread, Loader& loader, std::string_view descriptor);

struct Definition {
  std::span<const u8> bytes;   // Not in the Java heap. Copied, unless `bytes_are_permanent`.
  std::string_view name = {};  // What the class must be called, if not empty; a hidden class is given this name.
  Handle protection_domain = {};
  std::string_view source = {};  // For -verbose:class.
  bool bytes_are_permanent = false;

  bool hidden = false;
  bool strong = false;
  bool use_vm_annotations = false;
  Class* nest_host = nullptr;
  Handle class_data = {};
};

// The class is kept alive until the caller's HandleScope ends.
Class& define_class(Thread& thread, Loader& loader, const Definition& definition);

Class& array_of(Thread& thread, Class& component);
Class& primitive_class(Kind kind);
Class& primitive_array_class(Kind element);
Class& object_class();

// Makes the classes without which no other can be made.
void load_primordial_classes(Thread& thread);

}  // namespace jarhost::vm
