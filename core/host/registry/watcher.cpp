#include "core/host/registry/watcher.hpp"

namespace jarhost::host {
namespace {

constexpr std::chrono::milliseconds kLookInterval{300};

}  // namespace

Watcher::Watcher(const RootFolder& root, Registry& registry) : root_(root), registry_(registry) {
  for (const auto& [name, origin] : registry_.origins()) {
    const std::string path = origin.file.empty() ? fmt::format("{}/{}.jar", root_.absolute(), name) : origin.file;
    // An upload stays until the file of the same name changes.
    const std::string stamp = origin.file.empty() ? file_stamp(path).value_or("") : origin.stamp;
    if (folder_of(path) == root_.absolute()) files_[path] = {stamp, stamp};
  }
  look(true);
  background_.run([this] {
    while (background_.pause(kLookInterval)) {
      look(false);
      registry_.drop_withdrawn_versions();
    }
  });
}

void Watcher::look(bool first_time) {
  try {
    for (const RootJar& jar : root_.jars())
      files_.try_emplace(fmt::format("{}/{}", root_.absolute(), file_name_of(jar.path)));
  } catch (const Error&) {
    return;  // A root that cannot be read just now is no reason to unload everything.
  }
  for (auto& [path, file] : files_) {
    // A file must look the same twice running: it may be half copied, or absent between two steps of a copy.
    const std::string before = std::exchange(file.stamp, file_stamp(path).value_or(""));
    if ((first_time || file.stamp == before) && file.stamp != file.handled) {
      file.handled = file.stamp;
      act(path, !file.stamp.empty());
    }
  }
  std::erase_if(files_, [](const auto& entry) { return entry.second.stamp.empty() && entry.second.handled.empty(); });
}

void Watcher::act(const std::string& path, bool present) {
  try {
    const std::string name = plugin_name(file_name_of(path));
    if (present) {
      registry_.follow({name, path, path, false, true});
    } else if (registry_.withdraw(name, path)) {
      log(Level::Info, "unloaded plugin '{}', because {} is gone; its settings wait for its return", name, path);
    }
  } catch (const Error& error) {
    log(Level::Warn, "leaving {} until it changes again: {}", path, error.what());
  }
}

}  // namespace jarhost::host
