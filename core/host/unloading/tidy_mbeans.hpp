// An MBean of a JDK class has nothing of a plugin in it, so it is known as the plugin's by when it appeared.
#pragma once

#include <set>
#include <string>

#include "core/host/loading/plugin_loader.hpp"

namespace jarhost::host {

// Credits a plugin with the MBeans of JDK classes that are registered during this object's life.
class MBeanWatch {
 public:
  explicit MBeanWatch(LoadId plugin);
  MBeanWatch(const MBeanWatch&) = delete;
  ~MBeanWatch();

 private:
  LoadId plugin_;
  std::set<std::string> names_before_;
};

}  // namespace jarhost::host
