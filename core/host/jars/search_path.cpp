#include "core/host/jars/search_path.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/host/jars/services.hpp"
#include "core/host/options.hpp"
#include "core/host/support/fail.hpp"
#include "core/host/support/text.hpp"

namespace jarhost::host {
namespace {

constexpr std::array<std::string_view, 2> kClassFolders{"BOOT-INF/classes/", "WEB-INF/classes/"};
constexpr std::array<std::string_view, 5> kJarFolders{"lib/", "libs/", "BOOT-INF/lib/", "WEB-INF/lib/",
                                                      "META-INF/lib/"};
constexpr std::array<std::string_view, 6> kLibraryFolders{"",     "native/",       "natives/",
                                                          "lib/", "linux-x86-64/", "META-INF/native/"};

// Each is mapped, and Linux allows a process about 65,000 mappings.
constexpr std::size_t kMaxNestedJars = 5000;

bool is_nested_jar(std::string_view name) {
  return name.ends_with(".jar") && !file_name_of(name).starts_with("._") &&  // macOS leaves such files in zips.
         std::ranges::any_of(kJarFolders, [&](std::string_view folder) { return name.starts_with(folder); });
}

bool stays_in_folder(std::string_view name) {
  return name.find('\0') == std::string_view::npos && !name.starts_with('/') &&
         std::ranges::count(split(name, '/'), "..") == 0;
}

}  // namespace

std::string SearchPath::Root::url() const {
  if (!archive) return file_url(path) + "/";
  return prefix.empty() ? file_url(path) : fmt::format("jar:{}!/{}", file_url(path), prefix);
}

std::string SearchPath::Resource::read(std::uint64_t limit) const {
  return entry != nullptr ? root->archive->read(*entry, limit) : read_file(root->path + "/" + name);
}

std::string SearchPath::Resource::url() const {
  return fmt::format(fmt::runtime(entry != nullptr ? "jar:{}!/{}" : "{}/{}"), file_url(root->path),
                     percent_encoded(name));
}

SearchPath::SearchPath(const OpenBundle& opened, std::string file_prefix, int release)
    : release_(release), file_prefix_(std::move(file_prefix)) {
  for (std::size_t i = 0; i < opened.archives.size(); ++i) {
    const Bundle::Part& part = opened.bundle.parts[i];
    if (!part.jar) {
      roots_.push_back({nullptr, part.origin, ""});
      continue;
    }
    const std::string path = new_file(file_name_of(part.origin));
    // Some volumes have no hard links. The stored file outlives this, so a symbolic link serves there.
    if (::link(part.jar->path.c_str(), path.c_str()) != 0 && ::symlink(part.jar->path.c_str(), path.c_str()) != 0) {
      fail_with_errno("create", path);
    }
    add_archive({opened.archives[i], path, ""});
    if (i == 0) add_contents(opened.archives[i], path);
  }
}

SearchPath::SearchPath(const std::vector<std::string>& paths, int release) : release_(release) {
  for (const std::string& path : paths) add_in_place(absolute_path(path));
}

const std::string& SearchPath::new_file(std::string_view name) {
  // Libraries tell jars apart by file name, so keep it, within what every file system and URL parser takes.
  constexpr std::size_t kLongestName = 100;
  std::string plain = replaced(percent_encoded(name), '%', '_');
  plain.erase(0, plain.size() - std::min(plain.size(), kLongestName));
  return files_.emplace_back(fmt::format("{}{}-{}", file_prefix_, files_.size(), plain)).path();
}

void SearchPath::add_archive(Root root) {
  unpacked_bytes_ += root.archive->unpacked_bytes();
  entries_ += root.archive->entries().size();
  roots_.push_back(std::move(root));
  if (unpacked_bytes_ > kMaxUnpackedBytes || entries_ > kMaxJarEntries) {
    fail(ErrorKind::TooLarge, "{} and its libraries are past the limit of {} unpacked or {} entries",
         roots_.front().label(), in_units(kMaxUnpackedBytes), kMaxJarEntries);
  }
}

void SearchPath::add_contents(const std::shared_ptr<Archive>& archive, const std::string& path) {
  for (const std::string_view folder : kClassFolders) {
    const auto is_inside = [&](const Archive::Entry& entry) { return entry.name.starts_with(folder); };
    if (std::ranges::any_of(archive->entries(), is_inside)) roots_.push_back({archive, path, std::string(folder)});
  }
  std::vector<const Archive::Entry*> nested;
  for (const std::string& reference : class_path_attribute(*archive)) {
    const Archive::Entry* entry = archive->find(reference);
    if (entry != nullptr && reference.ends_with('/')) {
      roots_.push_back({archive, path, reference});
    } else if (entry != nullptr && is_named_like_jar(reference)) {
      nested.push_back(entry);
    }
  }
  const auto named = static_cast<std::ptrdiff_t>(nested.size());
  for (const Archive::Entry& entry : archive->entries()) {
    if (is_nested_jar(entry.name) && archive->find(std::string(entry.name)) == &entry &&
        std::count(nested.begin(), nested.begin() + named, &entry) == 0) {
      nested.push_back(&entry);
    }
  }
  if (nested.size() > kMaxNestedJars) {
    fail(ErrorKind::TooLarge, "{} holds {} jars; the limit is {}", archive->label(), nested.size(), kMaxNestedJars);
  }
  for (const Archive::Entry* entry : nested) {
    const std::string file = new_file(file_name_of(entry->name));
    archive->extract(*entry, file);
    add_archive({Archive::open(file, fmt::format("{} in {}", printable(entry->name), archive->label())), file, ""});
  }
}

void SearchPath::add_in_place(const std::string& path) {
  if (std::ranges::count(roots_, path, &Root::path) != 0) return;
  if (is_folder(path)) roots_.push_back({nullptr, path, ""});
  if (!file_stamp(path)) return;
  const std::shared_ptr<Archive> archive = Archive::open(path, path);
  roots_.push_back({archive, path, ""});
  for (const std::string& reference : class_path_attribute(*archive)) {
    const std::string target = resolve_beside(path, reference);
    if (is_named_like_jar(target) || is_folder(target)) add_in_place(target);
  }
}

std::optional<SearchPath::Resource> SearchPath::find(const std::string& name, std::size_t first_root) const {
  for (std::size_t i = first_root; i < roots_.size(); ++i) {
    const Root& root = roots_[i];
    if (!root.archive) {
      if (stays_in_folder(name) && ::access((root.path + "/" + name).c_str(), R_OK) == 0) {
        return Resource{&root, i, nullptr, name};
      }
      continue;
    }
    const std::string full_name = root.prefix + name;
    if (const Archive::Entry* entry = root.archive->find(full_name, release_)) {
      return Resource{&root, i, entry, std::string(entry->name)};
    }
    // Class path scanners ask for folders with and without the final slash.
    if (const Archive::Entry* entry = root.archive->find(full_name + "/")) return Resource{&root, i, entry, full_name};
  }
  return std::nullopt;
}

std::vector<SearchPath::Resource> SearchPath::find_all(const std::string& name) const {
  std::vector<Resource> all;
  for (auto found = find(name); found; found = find(name, all.back().root_index + 1)) all.push_back(*found);
  return all;
}

std::vector<std::string> SearchPath::providers(std::string_view service) const {
  std::vector<std::string> names;
  for (const Resource& file : find_all(fmt::format("META-INF/services/{}", service))) {
    parse_services(file.read(kMaxServicesBytes), fmt::format("{} in {}", file.name, file.root->label()), names);
  }
  return names;
}

std::optional<std::set<std::string>> SearchPath::packages() const {
  std::set<std::string> all;
  for (const Root& root : roots_) {
    if (!root.archive) return std::nullopt;
    for (const Archive::Entry& entry : root.archive->entries()) {
      std::string_view name = entry.name;
      if (!name.ends_with(".class")) continue;
      if (name.starts_with(kVersionsFolder)) name.remove_prefix(name.find('/', kVersionsFolder.size()) + 1);
      all.emplace(package_of(name));
    }
  }
  return all;
}

std::string_view package_of(std::string_view class_path_name) {
  const std::size_t slash = class_path_name.rfind('/');
  return class_path_name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::optional<std::string> SearchPath::copy_library(const std::string& file_name, std::string_view folders) {
  const std::lock_guard lock(files_mutex_);
  if (const auto known = libraries_.find(file_name); known != libraries_.end()) return known->second;
  const auto keep = [&](const std::string& bytes) {
    const std::string path = new_file(file_name);
    write_file(path, bytes);
    return libraries_[file_name] = path;
  };
  for (const std::string_view folder : kLibraryFolders) {
    if (const auto found = find(std::string(folder) + file_name)) return keep(found->read());
  }
  for (const std::string_view folder : split(folders, ':')) {
    const std::string path = fmt::format("{}/{}", folder, file_name);
    if (!folder.empty() && file_stamp(path)) return keep(read_file(path));
  }
  return std::nullopt;
}

std::vector<std::string> expand_class_path(std::string_view class_path) {
  std::vector<std::string> paths;
  for (const std::string_view element : split(class_path, ':')) {
    if (element.empty()) continue;
    const bool wildcard = file_name_of(element) == "*";
    const std::string path(wildcard ? element.substr(0, element.size() - 1) : element);
    if (::access(path.empty() ? "." : path.c_str(), R_OK) != 0) fail_with_errno("read the class path's", element);
    if (!wildcard) {
      paths.push_back(path);
      continue;
    }
    for (const std::string& name : list_folder(path.empty() ? "." : path)) {
      if (lower_case(name).ends_with(".jar")) paths.push_back(path + name);
    }
  }
  return paths;
}

}  // namespace jarhost::host
