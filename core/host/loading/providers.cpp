#include "core/host/loading/providers.hpp"

#include "core/host/jvm/host_classes.hpp"
#include "core/host/support/fail.hpp"
#include "core/host/support/text.hpp"

namespace jarhost::host {

Ref load_provider(Ref loader, const std::string& name, std::string_view service) {
  constexpr jlong kPublic = 0x1;
  constexpr jlong kAbstract = 0x400;
  const auto refuse = [&](std::string_view why) {
    fail(ErrorKind::BadJar, "provider {}, named in META-INF/services/{}, {}", name, service, why);
  };
  Ref type;
  try {
    type = find_class("java/lang/Class")
               .call_static("forName", "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;",
                            new_string(name), false, loader);
    if (jni()->IsAssignableFrom(type.as_class(), host_class(replaced(service, '.', '/')).as_class()) == 0) {
      refuse(fmt::format("does not implement {}", service));
    }
    const jlong modifiers = type.call_number("getModifiers", "()I");
    if ((modifiers & kAbstract) != 0) refuse("is abstract");
    if ((modifiers & kPublic) == 0) refuse("is not public");
    type.call("getConstructor", "([Ljava/lang/Class;)Ljava/lang/reflect/Constructor;", Ref());
  } catch (const JavaError& error) {
    if (error.thrown().is_a(find_class("java/lang/ClassNotFoundException"))) refuse("is not found in the jar");
    if (error.thrown().is_a(find_class("java/lang/NoSuchMethodException"))) {
      refuse("has no public constructor without arguments");
    }
    refuse(fmt::format("cannot be loaded: {}", error.what()));
  }
  return type;
}

}  // namespace jarhost::host
