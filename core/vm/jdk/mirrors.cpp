#include "core/vm/jdk/mirrors.hpp"

#include "core/vm/heap/heap.hpp"
#include "core/vm/jdk/known.hpp"
#include "core/vm/loading/field_layout.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/loading/modules.hpp"

namespace jarhost::vm {

void create_mirror(Thread& thread, Class& mirror_class, Class& type, Handle protection_domain, Handle class_data) {
  static KnownField<Object*> loader{"java/lang/Class", "classLoader"};
  static KnownField<Object*> module{"java/lang/Class", "module"};
  static KnownField<Object*> component{"java/lang/Class", "componentType"};
  static KnownField<Object*> data{"java/lang/Class", "classData"};
  static KnownField<Object*> domain{"java/lang/Class", "vm_protection_domain"};

  lay_out_statics(type, mirror_class.instance_size);
  Object* mirror = allocate(thread, mirror_class, type.mirror_size);
  mirror->at<ClassId>(kMirrorClassOffset) = id_of(&type);
  type.mirror_ref = encode(mirror);
  loader.set(mirror, type.loader->object());
  module.set(mirror, module_object_of(type));
  data.set(mirror, class_data.get());
  domain.set(mirror, protection_domain.get());
  if (type.is_array()) component.set(mirror, type.component->mirror());
}

}  // namespace jarhost::vm
