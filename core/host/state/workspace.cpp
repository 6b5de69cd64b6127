#include "core/host/state/workspace.hpp"

#include <fcntl.h>

#include <cstdlib>

#include "core/host/support/fail.hpp"

namespace jarhost::host {
namespace {

constexpr std::string_view kEphemeralPrefix = "jarhost-ephemeral-";

std::string temporary_root() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

std::string create_workspace(const std::optional<std::string>& state_folder) {
  if (!state_folder) {
    std::string path = fmt::format("{}/{}XXXXXX", temporary_root(), kEphemeralPrefix);
    if (::mkdtemp(path.data()) == nullptr) fail_with_errno("create", path);
    return real_path(path);
  }
  try {
    make_folder(*state_folder);
  } catch (const Error& error) {
    fail(error.kind(), "{}; choose another place with --state, or keep nothing with --ephemeral", error.what());
  }
  return real_path(*state_folder);
}

}  // namespace

Workspace::Workspace(const std::optional<std::string>& state_folder)
    : durable_(state_folder.has_value()),
      folder_(create_workspace(state_folder)),
      lock_(folder_, O_RDONLY | O_DIRECTORY) {
  if (!lock_.try_lock()) {
    fail(ErrorKind::Conflict,
         "another jarhost is using the state in {}; stop it, or give this one its own --state or "
         "--ephemeral",
         folder_);
  }
  for (const std::string& scratch : {loads(), uploads_}) {
    if (durable_) remove_tree(scratch);
    make_folder(scratch);
  }
}

void Workspace::clean_up() const {
  for (const std::string& path : {loads(), uploads_}) remove_tree(path);
  if (!durable_) remove_tree(folder_);
}

void Workspace::sweep_abandoned() {
  const std::string root = temporary_root();
  for (const std::string& name : list_folder(root)) {
    const std::string path = fmt::format("{}/{}", root, name);
    // A host makes its subfolders only once it holds the lock, so one that is just starting is left alone.
    if (!name.starts_with(kEphemeralPrefix) || !is_folder(path + "/loads.tmp")) continue;
    try {
      if (Descriptor(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW).try_lock()) remove_tree(path);
    } catch (const Error&) {
      continue;  // Another user's, or already gone.
    }
  }
}

}  // namespace jarhost::host
