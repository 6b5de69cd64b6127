#include "core/host/jvm/host_classes.hpp"

#include <map>
#include <mutex>

#include "core/host/host.hpp"
#include "core/host/jars/archive.hpp"
#include "core/host/support/fail.hpp"

namespace jarhost::host {
namespace {

struct HostClasses {
  Archive spi{spi_jar_bytes(), "the SPI"};
  Archive host{host_jar_bytes(), "the host's classes"};
  Global loader{find_class("java/lang/ClassLoader").call_static("getSystemClassLoader", "()Ljava/lang/ClassLoader;")};
  std::recursive_mutex mutex;  // Describing a failure to define a class needs a class.
  std::map<std::string, Global> defined;
};

HostClasses& host_classes() {
  static auto& classes = *new HostClasses;
  return classes;
}

}  // namespace

void define_host_classes() {
  for (const char* name : {"jarhost/host/Failures", "com/demo/spi/BootSpi", "jarhost/spi/Plugin", "jarhost/spi/Context",
                           "jarhost/spi/Request", "jarhost/spi/Response"}) {
    host_class(name);
  }
}

Ref host_class(const std::string& name) {
  HostClasses& classes = host_classes();
  const std::lock_guard lock(classes.mutex);
  Global& type = classes.defined[name];
  if (!type.ref()) {
    const Archive& jar = name.starts_with("jarhost/host/") ? classes.host : classes.spi;
    const Archive::Entry* entry = jar.find(name + ".class");
    if (entry == nullptr) fail(ErrorKind::Internal, "{} is not among the host's classes", name);
    const std::string bytes = jar.read(*entry);
    type = Global(
        checked(jni()->DefineClass(name.c_str(), classes.loader.get(), reinterpret_cast<const jbyte*>(bytes.data()),
                                   static_cast<jsize>(bytes.size()))));
  }
  return type.ref();
}

Ref host_loader() { return host_classes().loader.ref(); }

}  // namespace jarhost::host
