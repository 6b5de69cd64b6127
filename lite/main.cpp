#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "lite/builtin_jvm.hpp"
#include "lite/command_line.hpp"
#include "lite/failure.hpp"
#include "lite/output.hpp"

int main(int argc, char** argv) {
  namespace lite = jarhost::lite;
  int code = 0;
  try {
    if (argc > 1 && std::string_view(argv[1]) == "java") return lite::run_java(argc - 2, argv + 2);
    lite::run_command_line(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "jarhost: {}\n", lite::printable_lines(error.what()));
    const auto* failure = dynamic_cast<const lite::Failure*>(&error);
    code = static_cast<int>(failure != nullptr ? failure->code() : lite::ExitCode::Failed);
  }
  if (std::fflush(stdout) != 0 && code == 0) {
    std::perror("jarhost: cannot write the output");
    code = static_cast<int>(lite::ExitCode::Failed);
  }
  std::quick_exit(code);  // A JVM's threads may still run, so static objects must not be destroyed.
}
