#include "core/host/registry/root_folder.hpp"

#include <unistd.h>

#include "core/host/state/record.hpp"
#include "core/host/support/fail.hpp"
#include "core/host/support/files.hpp"
#include "core/host/support/text.hpp"

namespace jarhost::host {

RootFolder::RootFolder(std::string path) : given_(std::move(path)), absolute_(absolute_path(given_)) {
  if (!is_folder(absolute_)) fail(ErrorKind::BadInput, "the root, {}, is not a folder (--root)", given_);
  if (!given_.ends_with('/')) given_ += '/';
}

std::vector<RootJar> RootFolder::jars() const {
  std::vector<RootJar> jars;
  for (const std::string& file : list_folder(absolute_)) {
    const std::string_view name = without_jar_suffix(file);
    // Hidden files are other programs' partial copies and metadata.
    if (name.size() == file.size() || file.starts_with('.') || printable(file) != file) continue;
    if (file_stamp(absolute_ + "/" + file)) jars.push_back({std::string(name), given_ + file});
  }
  return jars;
}

std::string RootFolder::inside(const std::string& path) const {
  std::string full = absolute_path(path.starts_with('/') ? path : absolute_ + "/" + path);
  const std::string root = real_path(absolute_);
  if (!real_path(full).starts_with(root == "/" ? root : root + "/")) {
    fail(ErrorKind::Forbidden, "'{}' is outside the root, {}", printable(path), absolute_);
  }
  return full;
}

JarFile RootFolder::resolve(const JarSource& source) const {
  const std::string& location = source.location;
  if (location.empty() || location.find('\0') != std::string::npos) {
    fail(ErrorKind::BadInput, "the jar's name or path is empty, or holds a NUL");
  }
  std::string path;
  switch (source.kind) {
    case JarSource::Kind::Upload: {
      const std::string name = plugin_name(source.name);
      return {name, location, fmt::format("{}/{}.jar", absolute_, name), true, false};
    }
    case JarSource::Kind::Path:
      path = absolute_path(location.starts_with('/') ? location : absolute_ + "/" + location);
      break;
    case JarSource::Kind::PathInRoot: path = inside(location); break;
    case JarSource::Kind::Root: {
      const bool has_suffix = without_jar_suffix(location).size() != location.size();
      const std::string file = has_suffix ? location : location + ".jar";
      // A link that the operator put in the root itself may lead anywhere, as on a mounted volume.
      path = location.find('/') == std::string::npos ? absolute_ + "/" + file : inside(file);
      // Every name that jars() lists is found, also that of x.JAR or x.jar.jar.
      for (const char* suffix : {".jar", ".JAR"}) {
        const std::string listed = absolute_ + "/" + location + suffix;
        if (location.find('/') == std::string::npos && !file_stamp(path) && file_stamp(listed)) path = listed;
      }
    }
  }
  return {plugin_name(source.name.empty() ? file_name_of(path) : source.name), path, path, false, false};
}

void RootFolder::require(const JarFile& file) const {
  if (::access(file.path.c_str(), F_OK) == 0) return;
  std::vector<std::string> names;
  for (const RootJar& jar : jars()) names.push_back(jar.name);
  fail(ErrorKind::NotFound, "there is no file {}; {}", printable(file.path),
       names.empty() ? "the root holds no jars" : "the root holds: " + closest_names(file.name, names));
}

}  // namespace jarhost::host
