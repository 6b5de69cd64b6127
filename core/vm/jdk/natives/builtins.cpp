
#include <algorithm>
#include <array>

#include "core/vm/jdk/natives/support.hpp"
#include "core/vm/jit/routines/routines.hpp"

namespace jarhost::vm {
namespace {

struct ClassBuiltins {
  std::string_view class_name;
  natives::Builtins (*table)();
};

constexpr std::array kClassBuiltins{
    ClassBuiltins{"java/lang/Class", natives::class_builtins},
    ClassBuiltins{"java/lang/Double", natives::double_builtins},
    ClassBuiltins{"java/lang/Float", natives::float_builtins},
    ClassBuiltins{"java/lang/Object", natives::object_builtins},
    ClassBuiltins{"java/lang/StrictMath", natives::strict_math_builtins},
    ClassBuiltins{"java/lang/String", natives::string_builtins},
    ClassBuiltins{"java/lang/System", natives::system_builtins},
    ClassBuiltins{"java/lang/Thread", natives::thread_builtins},
    ClassBuiltins{"java/lang/Throwable", natives::throwable_builtins},
    ClassBuiltins{"java/lang/invoke/MethodHandleNatives", method_handle_builtins},
    ClassBuiltins{"java/lang/ref/PhantomReference", natives::reference_builtins},
    ClassBuiltins{"java/lang/ref/Reference", natives::reference_builtins},
    ClassBuiltins{"java/lang/reflect/Array", natives::array_builtins},
    ClassBuiltins{"java/security/AccessController", natives::access_controller_builtins},
    ClassBuiltins{"java/util/zip/Deflater", natives::deflater_builtins},
    ClassBuiltins{"java/util/zip/Inflater", natives::inflater_builtins},
    ClassBuiltins{"jdk/internal/misc/ScopedMemoryAccess", natives::scoped_memory_builtins},
    ClassBuiltins{"jdk/internal/misc/Unsafe", natives::unsafe_builtins},
    ClassBuiltins{"jdk/internal/perf/Perf", natives::perf_builtins},
    ClassBuiltins{"jdk/internal/reflect/Reflection", natives::reflection_builtins},
    ClassBuiltins{"jdk/internal/vm/vector/VectorSupport", natives::vector_builtins},
};

}  // namespace

void bind_builtins(Class& type) {
  jit::bind_routines(type);
  const auto* entry = std::ranges::find(kClassBuiltins, type.name, &ClassBuiltins::class_name);
  if (entry == kClassBuiltins.end()) return;
  for (const BuiltinBinding& binding : entry->table()) {
    if (Method* method = type.declared_method(binding.name, binding.descriptor)) method->builtin = binding.function;
  }
}

}  // namespace jarhost::vm
