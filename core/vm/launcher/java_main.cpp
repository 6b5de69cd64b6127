// `jarhost java`: the JDK's own launcher library reads the command line, and is told to use this VM.
#include <jni.h>
#include <algorithm>
#include <cstdio>
#include <span>
#include <vector>

#include "core/vm/base/options.hpp"
#include "core/vm/base/text.hpp"
#include "core/vm/jdk/jdk_libraries.hpp"
#include "core/vm/launcher/own_location.hpp"

namespace jarhost::vm {
namespace {

struct LauncherList {
  char** elements;
  std::size_t size;
  std::size_t capacity;
};

// With JDK_JAVA_OPTIONS first, and @files expanded.
std::vector<char*> expand_launcher_arguments(std::span<char*> given) {
  jdk_function<void(jboolean, jboolean)>("jli", "JLI_InitArgProcessing")(JNI_FALSE, JNI_FALSE);
  const auto expand = jdk_function<LauncherList*(const char*, jboolean)>("jli", "JLI_PreprocessArg");
  LauncherList* preset = jdk_function<LauncherList*(std::size_t)>("jli", "JLI_List_new")(1);
  jdk_function<jboolean(LauncherList*, const char*)>("jli", "JLI_AddArgsFromEnvVar")(preset, "JDK_JAVA_OPTIONS");

  std::vector<char*> arguments{preset->elements, preset->elements + preset->size};
  for (char* argument : given) {
    const LauncherList* list = expand(argument, JNI_TRUE);
    if (list == nullptr) {
      arguments.push_back(argument);
    } else {
      arguments.insert(arguments.end(), list->elements, list->elements + list->size);
    }
  }
  return arguments;
}

// The launcher takes the last choice of a JVM, so a script's `-server` would load HotSpot beside this one.
void drop_choices_of_jvm(std::vector<char*>& arguments) {
  const auto is_among = [](std::string_view argument, std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, argument) != 0;
  };
  // It looks as far as the first word that is neither an option nor an option's value, as a main module is.
  const int main = jdk_function<int()>("jli", "JLI_GetAppArgIndex")() - 2;  // It counts `java` and the main class.
  auto end = main >= 0 ? arguments.begin() + main : arguments.end();
  if (main > 0 && is_among(end[-1], {"-m", "--module"})) ++end;
  end = std::find_if(end, arguments.end(), [](const char* argument) { return *argument != '-'; });
  const auto is_choice = [&](std::string_view argument) {
    return argument.starts_with("-XXaltjvm=") ||
           is_among(argument, {"-server", "-client", "-minimal", "-zero", "-dcevm"});
  };
  arguments.erase(std::remove_if(arguments.begin(), end, is_choice), end);
}

// When another JVM's folder leads the library path, the launcher would start this process afresh as plain `java`.
void lead_library_path(const std::string& folder) {
  const char* variable = std::getenv("LD_LIBRARY_PATH");
  const std::string path = variable == nullptr ? "" : variable;
  if (path.find("lib/server") != std::string::npos || path.find("lib/client") != std::string::npos) {
    setenv("LD_LIBRARY_PATH", (folder + ":" + path).c_str(), 1);
  }
}

}  // namespace

// `argv` is what follows `java`. Returns the exit status.
extern "C" JNIEXPORT int jarhost_java_main(const char* java_home, int argc, char** argv) {
  using Launch = int(int, char**, int, const char**, int, const char**, const char*, const char*, const char*,
                     const char*, jboolean, jboolean, jboolean, jint);
  vm_options.java_home = java_home;
  const auto launch = reinterpret_cast<Launch*>(find_jdk_symbol("jli", "JLI_Launch"));
  if (launch == nullptr) {
    std::fputs(fmt::format("jarhost: {} is no JDK. Install the package openjdk-17-jre-headless.\n", java_home).c_str(),
               stderr);
    return 1;
  }
  const std::string folder = own_folder();
  lead_library_path(folder);

  std::string program = "java";
  std::string this_vm = "-XXaltjvm=" + folder;
  std::vector<char*> arguments = expand_launcher_arguments({argv, static_cast<std::size_t>(argc)});
  drop_choices_of_jvm(arguments);
  arguments.insert(arguments.begin(), {program.data(), this_vm.data()});
  const int count = static_cast<int>(arguments.size());
  arguments.push_back(nullptr);
  return launch(count, arguments.data(), 0, nullptr, 0, nullptr, "17", "17", "jarhost java", "jarhost", JNI_FALSE,
                JNI_TRUE, JNI_FALSE, 0);
}

}  // namespace jarhost::vm
