#include "lite/token.hpp"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <system_error>

#include "core/host/support/text.hpp"

namespace jarhost::lite {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path token_path(const std::string& file) {
  if (!file.empty()) return file;
  if (const fs::path state = variable("XDG_STATE_HOME"); state.is_absolute()) return state / "jarhost/token";
  fs::path home = variable("HOME");
  if (home.empty()) {
    const passwd* user = getpwuid(getuid());
    home = user != nullptr ? user->pw_dir : "/";
  }
  return home / ".local/state/jarhost/token";
}

// Editors and `echo` leave a line end or a byte order mark around a secret.
Token checked_token(std::string_view saved, const std::string& source) {
  const std::string text(host::trimmed(host::without_byte_order_mark(saved)));
  if (text.empty() || !std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; })) {
    throw std::runtime_error(fmt::format("{} must hold the token as one word of printable ASCII", source));
  }
  return {text, source};
}

// Linked into place whole, so that two hosts which start together end up with the same token.
void make_token_file(const fs::path& path) {
  std::error_code ignored;  // If this fails, so does mkstemp.
  fs::create_directories(path.parent_path(), ignored);
  std::array<std::uint8_t, 24> random{};
  std::string draft = path.string() + ".XXXXXX";
  const int descriptor = getentropy(random.data(), random.size()) == 0 ? mkstemp(draft.data()) : -1;
  const std::string line = fmt::format("{:02x}\n", fmt::join(random, ""));
  const bool made = descriptor >= 0 && write(descriptor, line.data(), line.size()) == std::ssize(line) &&
                    fsync(descriptor) == 0 && (link(draft.c_str(), path.c_str()) == 0 || errno == EEXIST);
  const std::error_code error(errno, std::generic_category());
  if (descriptor >= 0) {
    close(descriptor);
    unlink(draft.c_str());
  }
  if (!made) {
    throw std::runtime_error(fmt::format("cannot create the token file {}: {}; use --token-file, or set JARHOST_TOKEN",
                                         path.string(), error.message()));
  }
}

}  // namespace

std::optional<Token> find_token(const std::string& file) {
  if (const std::string value = variable("JARHOST_TOKEN"); !value.empty()) return checked_token(value, "JARHOST_TOKEN");
  const fs::path path = token_path(file);
  std::ifstream in(path);
  if (in) return checked_token(std::string(std::istreambuf_iterator<char>(in), {}), path);
  if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
  throw std::system_error(errno, std::generic_category(), "cannot read the token file " + path.string());
}

Token find_or_make_token(const std::string& file) {
  if (auto token = find_token(file)) return *token;
  make_token_file(token_path(file));
  if (auto token = find_token(file)) return *token;
  throw std::runtime_error(fmt::format("the token file {} is a link to nothing", token_path(file).string()));
}

}  // namespace jarhost::lite
