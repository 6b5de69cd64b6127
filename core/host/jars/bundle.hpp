#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/host/jars/store.hpp"

namespace jarhost::host {

// The files of one version of a plugin: its jar, then what Class-Path attributes name, in search order.
struct Bundle {
  struct Part {
    std::string origin;  // Where it came from. For a folder, which is not copied, also where it is.
    StoredJarRef jar;    // Null for a folder.
  };
  std::vector<Part> parts;

  [[nodiscard]] const StoredJar& jar() const { return *parts.front().jar; }
  [[nodiscard]] bool same_content(const Bundle& other) const;
};

// A bundle with its archives open; a folder has none.
struct OpenBundle {
  Bundle bundle;
  std::vector<std::shared_ptr<Archive>> archives;
  std::vector<std::string> warnings;
};

// Copies the jar at `path`, and those it names, into the store. `origin` is the absolute path that it goes by.
OpenBundle gather_bundle(Store& store, const std::string& path, const std::string& origin);
OpenBundle open_bundle(const Bundle& bundle);

// The paths in a jar's Class-Path attribute, decoded but not resolved.
std::vector<std::string> class_path_attribute(const Archive& archive);
// Builds also list files such as log4j.properties there, which the JDK passes over.
bool is_named_like_jar(std::string_view path);
std::string resolve_beside(const std::string& jar_path, const std::string& reference);

}  // namespace jarhost::host
