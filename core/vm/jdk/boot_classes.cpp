#include "core/vm/jdk/boot_classes.hpp"

#include <fcntl.h>
#include <jni.h>
#include <sys/stat.h>
#include <unistd.h>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "core/vm/base/options.hpp"
#include "core/vm/base/split.hpp"
#include "core/vm/base/text.hpp"
#include "core/vm/classfile/class_file.hpp"
#include "core/vm/jdk/jdk_libraries.hpp"
#include "core/vm/jdk/module_image.hpp"
#include "core/vm/loading/module_graph.hpp"

namespace jarhost::vm {
namespace {

// A folder or a jar.
class BootPathEntry {
 public:
  explicit BootPathEntry(std::string path) : path_(std::move(path)) {}

  std::optional<BootClassFile> find(std::string_view name) {
    const std::string file = fmt::format("{}.class", name);
    struct stat status {};
    if (jar_ == nullptr && stat(path_.c_str(), &status) != 0) return std::nullopt;
    BootClassFile found{
        .bytes = {}, .storage = S_ISDIR(status.st_mode) ? read_file(file) : read_entry(file), .source = path_};
    if (found.storage.empty()) return std::nullopt;
    found.bytes = found.storage;
    return found;
  }

 private:
  [[nodiscard]] std::vector<u8> read_file(const std::string& name) const {
    const int file = open((path_ + "/" + name).c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return {};
    struct stat status {};
    std::vector<u8> bytes(fstat(file, &status) == 0 ? status.st_size : 0);
    if (read(file, bytes.data(), bytes.size()) != std::ssize(bytes)) bytes.clear();
    close(file);
    return bytes;
  }

  std::vector<u8> read_entry(const std::string& name) {
    static const auto open_jar = jdk_function<void*(const char*, char**)>("zip", "ZIP_Open");
    static const auto find_entry = jdk_function<void*(void*, const char*, jint*, jint*)>("zip", "ZIP_FindEntry");
    static const auto inflate_entry = jdk_function<jboolean(void*, void*, u8*, char*)>("zip", "ZIP_ReadEntry");
    char* error = nullptr;
    if (jar_ == nullptr) jar_ = open_jar(path_.c_str(), &error);
    jint size = 0;
    jint name_size = 0;
    void* entry = jar_ == nullptr ? nullptr : find_entry(jar_, name.c_str(), &size, &name_size);
    if (entry == nullptr) return {};
    std::vector<u8> bytes(size);
    std::string entry_name(name_size + 1, '\0');
    if (inflate_entry(jar_, entry, bytes.data(), entry_name.data()) == JNI_FALSE) bytes.clear();
    return bytes;
  }

  std::string path_;
  void* jar_ = nullptr;
};

struct BootSources {
  std::unique_ptr<ModuleImage> image;
  // By module, with "" for the boot class path. The keys are fixed at the start.
  std::map<std::string, std::vector<BootPathEntry>, std::less<>> paths;
  std::map<std::string, std::string, std::less<>> entry_of_package;
  std::mutex mutex;
};

BootSources* boot_sources = nullptr;

std::optional<BootClassFile> find_on_boot_path(std::string_view module, std::string_view package,
                                               std::string_view name) {
  const auto path = boot_sources->paths.find(module);
  if (path == boot_sources->paths.end()) return std::nullopt;
  const std::lock_guard lock{boot_sources->mutex};
  for (BootPathEntry& entry : path->second) {
    if (auto found = entry.find(name)) {
      boot_sources->entry_of_package.emplace(package, found->source);
      return found;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> open_boot_classes() {
  const auto refuse = [](std::string_view reason) {
    return fmt::format("{} {}. jarhost's JVM needs OpenJDK 17: install the package openjdk-17-jre-headless.",
                       vm_options.java_home, reason);
  };
  auto image = ModuleImage::open(vm_options.java_home + "/lib/modules");
  if (!image) return refuse("has no readable lib/modules");
  const std::span<const u8> object = image->read_class(kBaseModule, "java/lang/Object");
  if (object.size() < 8) return refuse("has a compressed or damaged lib/modules");
  if (const int version = load_u2(&object[6]); version != kNewestClassVersion) {
    return refuse(fmt::format("is Java {}", version - kOldestClassVersion + 1));
  }

  boot_sources = new BootSources;
  boot_sources->image = std::move(image);
  for (const std::string& entry : vm_options.boot_class_path) boot_sources->paths[""].emplace_back(entry);
  for (const auto& [key, value] : vm_options.properties) {
    if (!key.starts_with("jdk.module.patch.")) continue;
    const std::size_t equals = value.find('=');
    for (std::string& entry : split_list(value.substr(equals + 1), ':')) {
      boot_sources->paths[value.substr(0, equals)].emplace_back(std::move(entry));
    }
  }
  return std::nullopt;
}

void finish_boot_classes() { boot_sources->image->release_index(); }

std::optional<BootClassFile> find_boot_class(std::string_view name) {
  const std::size_t slash = name.rfind('/');
  const std::string_view package = name.substr(0, slash == std::string_view::npos ? 0 : slash);
  const std::string_view module = boot_module_of_package(package);
  if (auto found = find_on_boot_path(module, package, name)) return found;
  const std::span<const u8> bytes = boot_sources->image->read_class(module, name);
  if (bytes.empty()) return std::nullopt;
  return BootClassFile{.bytes = bytes, .storage = {}, .source = fmt::format("jrt:/{}", module)};
}

std::string boot_path_entry_of(std::string_view package) {
  const std::lock_guard lock{boot_sources->mutex};
  const auto found = boot_sources->entry_of_package.find(package);
  return found == boot_sources->entry_of_package.end() ? std::string{} : found->second;
}

}  // namespace jarhost::vm
