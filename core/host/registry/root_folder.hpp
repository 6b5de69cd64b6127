#pragma once

#include <string>
#include <vector>

#include "core/host/host.hpp"

namespace jarhost::host {

// A jar to install.
struct JarFile {
  std::string name;    // The plugin's.
  std::string path;    // Where to read it.
  std::string origin;  // The absolute path that it goes by; Class-Path entries are beside it.
  bool uploaded = false;
  bool check_contents = false;  // Whether to read every entry first, as nobody vouches that the file is whole.
};

// The folder where jars are looked for by name.
class RootFolder {
 public:
  explicit RootFolder(std::string path);

  [[nodiscard]] const std::string& absolute() const { return absolute_; }
  [[nodiscard]] std::vector<RootJar> jars() const;
  [[nodiscard]] JarFile resolve(const JarSource& source) const;
  // Throws, with the names that there are, unless the file exists.
  void require(const JarFile& file) const;

 private:
  [[nodiscard]] std::string inside(const std::string& path) const;

  std::string given_;
  std::string absolute_;
};

}  // namespace jarhost::host
