// The SPI and the host's few Java classes. They are part of the executable and belong to the application loader.
#pragma once

#include <string_view>

#include "core/host/jvm/jni.hpp"

namespace jarhost::host {

std::string_view host_jar_bytes();

// Defines all that other classes name, so that none of it can be found on the class path first.
void define_host_classes();
// By internal name; defined at first use. The reference lasts for ever.
Ref host_class(const std::string& name);
Ref host_loader();

}  // namespace jarhost::host
