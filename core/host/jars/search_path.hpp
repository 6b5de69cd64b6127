#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/host/jars/bundle.hpp"

namespace jarhost::host {

// Where one loader looks for classes and resources, in order.
class SearchPath {
 public:
  struct Root {
    std::shared_ptr<Archive> archive;  // Null for a folder.
    std::string path;
    std::string prefix;  // A folder inside the archive, such as "BOOT-INF/classes/".

    [[nodiscard]] std::string url() const;
    [[nodiscard]] std::string label() const { return archive ? archive->label() : path; }
  };

  struct Resource {
    const Root* root = nullptr;
    std::size_t root_index = 0;
    const Archive::Entry* entry = nullptr;  // Null in a folder.
    std::string name;                       // Within the archive or folder.

    [[nodiscard]] std::string read(std::uint64_t limit = kMaxEntryInMemory) const;
    [[nodiscard]] std::string url() const;
  };

  // A plugin's. The JDK caches open jars by URL, so each load gets files of its own, whose paths start with
  // `file_prefix`: hard links to the stored jars, and the nested jars unpacked. They are deleted with this.
  SearchPath(const OpenBundle& opened, std::string file_prefix, int release);
  // The host's: jars and folders where they lie.
  SearchPath(const std::vector<std::string>& paths, int release);

  [[nodiscard]] const std::vector<Root>& roots() const { return roots_; }
  [[nodiscard]] const std::string& file_prefix() const { return file_prefix_; }

  [[nodiscard]] std::optional<Resource> find(const std::string& name, std::size_t first_root = 0) const;
  [[nodiscard]] std::vector<Resource> find_all(const std::string& name) const;
  // The providers that the services files name, none twice.
  [[nodiscard]] std::vector<std::string> providers(std::string_view service) const;

  // As "a/b". Nothing if that cannot be known, because a root is a folder.
  [[nodiscard]] std::optional<std::set<std::string>> packages() const;

  // A private copy of a JNI library from the jars or else from a folder of `folders` ("a:b"), because the JDK lets
  // only one loader load any one file.
  std::optional<std::string> copy_library(const std::string& file_name, std::string_view folders);

 private:
  const std::string& new_file(std::string_view name);
  void add_contents(const std::shared_ptr<Archive>& archive, const std::string& path);
  void add_in_place(const std::string& path);
  void add_archive(Root root);

  int release_;
  std::string file_prefix_;
  std::mutex files_mutex_;
  std::vector<ScratchFile> files_;
  std::map<std::string, std::string> libraries_;
  std::vector<Root> roots_;
  std::uint64_t unpacked_bytes_ = 0;
  std::uint64_t entries_ = 0;
};

std::string_view package_of(std::string_view class_path_name);  // "a/b" for "a/b/C".

// Splits "a.jar:lib/*" and expands its wildcards as the java launcher does.
std::vector<std::string> expand_class_path(std::string_view class_path);

}  // namespace jarhost::host
