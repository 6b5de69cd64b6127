// Where the boot loader finds class files: the JDK's image, patched modules and -Xbootclasspath/a.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/vm/base/values.hpp"

namespace jarhost::vm {

// Opens the image under vm_options.java_home. On failure, says what to install.
std::optional<std::string> open_boot_classes();
// Gives back the memory that made the many lookups of the boot quick.
void finish_boot_classes();

struct BootClassFile {
  std::span<const u8> bytes;
  std::vector<u8> storage;  // Empty when the bytes come from the image, and so stay for good.
  std::string source;       // "jrt:/java.base"
};

// Sees only the packages of modules that are defined to the boot loader; until the module system is up, java.base.
std::optional<BootClassFile> find_boot_class(std::string_view name);

// The entry of the boot class path that gave a package its first class; empty if none did.
std::string boot_path_entry_of(std::string_view package);

}  // namespace jarhost::vm
