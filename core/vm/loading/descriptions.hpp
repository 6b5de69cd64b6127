// Words for classes and loaders in the messages of LinkageErrors, as HotSpot has them.
#pragma once

#include <string>

#include "core/vm/jdk/known.hpp"
#include "core/vm/loading/loader.hpp"
#include "core/vm/loading/modules.hpp"

namespace jarhost::vm {

inline KnownField<Object*> loader_parent{"java/lang/ClassLoader", "parent"};

inline const char* kind_word(const Class& type) {
  return type.is_interface() ? "interface" : type.is(kAccAbstract) ? "abstract class" : "class";
}

// describe_location(), and the parent of any loader but the JDK's own.
inline std::string describe_lineage(const Class& type) {
  if (type.loader->permanent) return describe_location(type);
  return describe_location(type) + ", parent loader " +
         describe_loader(loader_of(loader_parent.get(type.loader->object())));
}

}  // namespace jarhost::vm
