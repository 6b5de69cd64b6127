#include "core/vm/jdk/special_classes.hpp"
#include "core/vm/control/ownership.hpp"

#include <utility>

namespace jarhost::vm {

SpecialClass special_class(std::string_view name) {
  static constexpr std::pair<std::string_view, SpecialClass> kSpecial[]{
      {"java/lang/Class", {Layout::Mirror}},
      {"java/lang/ClassLoader", {Layout::ClassLoader}},
      {"java/lang/Cloneable", {Layout::Plain, kCloneable}},
      {"java/lang/ref/Reference", {Layout::WeakReference, 0, "referent"}},
      {"java/lang/ref/SoftReference", {Layout::SoftReference}},
      {"java/lang/ref/FinalReference", {Layout::FinalReference}},
      {"java/lang/ref/PhantomReference", {Layout::PhantomReference}},
      {"jdk/internal/reflect/MagicAccessorImpl", {Layout::Plain, kMagicAccessor}},
  };
  const auto* found = std::ranges::find(kSpecial, name, &std::pair<std::string_view, SpecialClass>::first);
  SpecialClass special = found == std::end(kSpecial) ? SpecialClass{} : found->second;
  if (is_ownable_class(name)) special.traits |= kOwnable;
  return special;
}

bool has_polymorphic_methods(std::string_view class_name) {
  return class_name == "java/lang/invoke/MethodHandle" || class_name == "java/lang/invoke/VarHandle";
}

u16 traits_from_annotations(const ConstantPoolView& pool, Attributes attributes) {
  static constexpr std::pair<std::string_view, MemberTrait> kAnnotations[]{
      {"Ljdk/internal/vm/annotation/Stable;", kStable},
      {"Ljdk/internal/vm/annotation/Hidden;", kHiddenFrame},
      {"Ljdk/internal/vm/annotation/ForceInline;", kForceInline},
      {"Ljdk/internal/vm/annotation/DontInline;", kDontInline},
      {"Ljdk/internal/vm/annotation/IntrinsicCandidate;", kIntrinsicCandidate},
      {"Ljdk/internal/vm/annotation/ReservedStackAccess;", kReservedStackAccess},
      {"Ljdk/internal/reflect/CallerSensitive;", kCallerSensitive},
      {"Ljdk/internal/misc/ScopedMemoryAccess$Scoped;", kScoped},
      {"Ljava/lang/invoke/LambdaForm$Compiled;", kCompiledLambdaForm},
  };
  u16 traits = 0;
  for (const std::string_view type : annotation_types(pool, attributes)) {
    for (const auto& [descriptor, trait] : kAnnotations) {
      if (descriptor == type) traits |= trait;
    }
  }
  return traits;
}

}  // namespace jarhost::vm
