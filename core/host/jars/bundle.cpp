#include "core/host/jars/bundle.hpp"

#include <algorithm>
#include <set>

#include "core/host/support/fail.hpp"
#include "core/host/support/text.hpp"

namespace jarhost::host {
namespace {

class Gatherer {
 public:
  explicit Gatherer(Store& store) : store_(store) {}

  // Depth first, as the JDK searches.
  void add_jar(const std::string& path, const std::string& origin) {
    seen_.insert(origin);
    const Store::Added added = store_.add(path, std::string(file_name_of(origin)));
    result.bundle.parts.push_back({origin, added.jar});
    result.archives.push_back(added.archive);
    for (const std::string& reference : class_path_attribute(*added.archive)) {
      const std::string target = resolve_beside(origin, reference);
      if (added.archive->find(reference) != nullptr || !seen_.insert(target).second) continue;
      if (file_stamp(target) && is_named_like_jar(reference)) {
        add_jar(target, target);
      } else if (is_folder(target)) {
        result.bundle.parts.push_back({target, nullptr});
        result.archives.emplace_back();
      } else {
        result.warnings.push_back(fmt::format("{} names {} in its Class-Path, but {} is no jar or folder",
                                              added.archive->label(), reference, target));
      }
    }
  }

  OpenBundle result;

 private:
  Store& store_;
  std::set<std::string> seen_;
};

}  // namespace

bool Bundle::same_content(const Bundle& other) const {
  const auto identity = [](const Part& part) { return part.jar ? part.jar->sha256 : part.origin; };
  return std::ranges::equal(parts, other.parts, {}, identity, identity);
}

OpenBundle gather_bundle(Store& store, const std::string& path, const std::string& origin) {
  Gatherer gatherer(store);
  gatherer.add_jar(path, origin);
  return std::move(gatherer.result);
}

OpenBundle open_bundle(const Bundle& bundle) {
  OpenBundle opened{bundle, {}, {}};
  for (const Bundle::Part& part : bundle.parts) {
    opened.archives.push_back(part.jar ? Archive::open(part.jar->path, std::string(file_name_of(part.origin)))
                                       : nullptr);
  }
  return opened;
}

std::vector<std::string> class_path_attribute(const Archive& archive) {
  std::vector<std::string> paths;
  const std::string attribute = archive.manifest().find("Class-Path").value_or("");
  for (std::string_view url : split(attribute, ' ')) {
    if (url.starts_with("file:")) url.remove_prefix(5);
    if (!url.empty()) paths.push_back(percent_decoded(url));
  }
  return paths;
}

bool is_named_like_jar(std::string_view path) {
  const std::string lower = lower_case(path);
  return lower.ends_with(".jar") || lower.ends_with(".zip");
}

std::string resolve_beside(const std::string& jar_path, const std::string& reference) {
  return absolute_path(reference.starts_with('/') ? reference : folder_of(jar_path) + "/" + reference);
}

}  // namespace jarhost::host
