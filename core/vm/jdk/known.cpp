#include "core/vm/jdk/known.hpp"

#include "core/vm/base/text.hpp"
#include "core/vm/loading/linking.hpp"
#include "core/vm/loading/loading.hpp"

namespace jarhost::vm {

Class& KnownClass::prepare(Thread& thread) {
  if (type_.load() == nullptr) type_ = &load_class(thread, boot_loader(), name_);
  initialize_class(thread, *type_);
  return *type_;
}

Class* KnownClass::if_loaded() {
  Class* type = type_.load(std::memory_order_acquire);
  if (type == nullptr && (type = boot_loader().find(name_)) != nullptr) type_ = type;
  return type;
}

Method& KnownMethod::operator()(Thread& thread) {
  const Class& holder = holder_(thread);
  Method* method = method_.load(std::memory_order_acquire);
  if (method == nullptr) method_ = method = holder.declared_method(name_, descriptor_);
  if (method == nullptr) fatal(fmt::format("this JDK has no method {}.{}{}", holder.name, name_, descriptor_));
  return *method;
}

u32 known_field_offset(const char* class_name, const char* name) {
  if (const Class* type = boot_loader().find(class_name)) {
    for (const Field& field : type->fields) {
      if (field.name == name) return field.offset;
    }
  }
  fatal(fmt::format("this JDK has no field {}.{}", class_name, name));
}

}  // namespace jarhost::vm
