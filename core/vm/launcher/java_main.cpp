// `jarhost java`: the JDK's own launcher library reads the command line, and is told to use this VM.
#include <jni.h>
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
  arguments.insert(arguments.begin(), {program.data(), this_vm.data()});
  const int count = static_cast<int>(arguments.size());
  arguments.push_back(nullptr);
  return launch(count, arguments.data(), 0, nullptr, 0, nullptr, "17", "17", "jarhost java", "jarhost", JNI_FALSE,
                JNI_TRUE, JNI_FALSE, 0);
}

}  // namespace jarhost::vm
