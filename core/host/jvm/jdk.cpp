#include "core/host/jvm/jdk.hpp"

#include <unistd.h>

#include <charconv>
#include <cstdlib>

#include "core/host/host.hpp"
#include "core/host/support/fail.hpp"
#include "core/host/support/files.hpp"
#include "core/host/support/text.hpp"

namespace jarhost::host {
namespace {

constexpr int kOldestRelease = 17;
constexpr int kBuiltinRelease = 17;
constexpr std::string_view kHowToInstall = "install one (on Debian: apt install openjdk-17-jre-headless)";

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// Empty if there is none.
std::string default_home() {
  if (!environment("JAVA_HOME").empty()) return absolute_path(std::string(environment("JAVA_HOME")));
  for (const std::string_view folder : split(environment("PATH"), ':')) {
    const std::string java = fmt::format("{}/java", folder);
    if (!folder.empty() && ::access(java.c_str(), X_OK) == 0) return folder_of(folder_of(real_path(java)));
  }
  return {};
}

// 0 if the folder is no JDK. Java 8 calls itself 1.8, and so counts as 1.
int release_of(const std::string& home) {
  constexpr std::string_view kKey = "JAVA_VERSION=\"";
  if (!file_stamp(home + "/release")) return 0;
  const std::string text = read_file(home + "/release");
  const std::size_t at = text.find(kKey);
  int release = 0;
  if (at != std::string::npos) std::from_chars(text.data() + at + kKey.size(), text.data() + text.size(), release);
  return release;
}

JvmChoice stock_jvm(const std::string& home) {
  const int release = release_of(home);
  if (release != 0 && release < kOldestRelease) {
    fail(ErrorKind::BadInput, "the JDK in {} is too old; jarhost needs {} or later: {}", home, kOldestRelease,
         kHowToInstall);
  }
  const std::string library = home + "/lib/server/libjvm.so";
  if (release == 0 || !file_stamp(library)) {
    fail(ErrorKind::BadInput,
         "{} is not the home of a JDK (it lacks 'release' or 'lib/server/libjvm.so'); "
         "--jvm takes auto, builtin, system or such a folder",
         home);
  }
  return {home, release, library, false, ""};
}

std::string system_jdk_home() {
  std::string home = default_home();
  if (home.empty())
    fail(ErrorKind::BadInput, "found no JDK: JAVA_HOME is not set and java is not on PATH; {}", kHowToInstall);
  return home;
}

// The built-in JVM runs one release's class library: the system's JDK if that fits, else any that is installed.
std::string home_for_builtin() {
  const std::string installed = "/usr/lib/jvm";
  if (std::string home = default_home(); !home.empty() && release_of(home) == kBuiltinRelease) return home;
  if (!is_folder(installed)) return {};
  for (const std::string& name : list_folder(installed)) {
    const std::string home = fmt::format("{}/{}", installed, name);
    if (release_of(home) == kBuiltinRelease) return real_path(home);
  }
  return {};
}

}  // namespace

std::string builtin_jdk_home() {
  std::string home = home_for_builtin();
  if (home.empty()) {
    fail(ErrorKind::BadInput, "the built-in JVM needs the class library of a JDK {}; {}", kBuiltinRelease,
         kHowToInstall);
  }
  return home;
}

JvmChoice choose_jvm(const JvmOptions& options) {
  if (options.choice == "system") return stock_jvm(system_jdk_home());
  if (options.choice != "auto" && options.choice != "builtin") return stock_jvm(absolute_path(options.choice));
  try {
    if (!file_stamp(options.builtin_library))
      fail(ErrorKind::BadInput, "this installation does not include the built-in JVM");
    return {builtin_jdk_home(), kBuiltinRelease, options.builtin_library, true, ""};
  } catch (const Error& obstacle) {
    if (options.choice == "builtin") throw;
    JvmChoice choice = stock_jvm(system_jdk_home());
    choice.why_not_builtin = obstacle.what();
    return choice;
  }
}

}  // namespace jarhost::host
