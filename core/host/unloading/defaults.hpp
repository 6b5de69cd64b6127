// The JVM-wide defaults, such as System.out. The JDK keeps only the newest value of each, so the host keeps the
// values beneath it as layers, and can take out any plugin's layer whatever the order of leaving.
#pragma once

#include <cstdint>

#include "core/host/loading/plugin_loader.hpp"
#include "core/host/unloading/tidy_mbeans.hpp"

namespace jarhost::host {

// Once, before any plugin runs: takes the present values as the originals.
void record_original_defaults();

// Credits a plugin with the defaults that change during this object's life. That is needed only for a value with
// nothing of the plugin in it, such as a Locale; any other is recognised by what it refers to.
class DefaultsWatch {
 public:
  explicit DefaultsWatch(LoadId plugin);
  DefaultsWatch(const DefaultsWatch&) = delete;
  ~DefaultsWatch();

 private:
  LoadId plugin_;
  std::uint64_t layers_before_;
  MBeanWatch mbeans_;
};

}  // namespace jarhost::host
