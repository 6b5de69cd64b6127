#include "core/vm/jit/settings.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/vm/base/options.hpp"
#include "core/vm/base/text.hpp"

namespace jarhost::vm::jit {
namespace {

void apply_setting(std::string_view option) {
  if (!option.starts_with("jit-")) return;
  const std::size_t equals = option.find('=');
  const std::string_view name = option.substr(0, equals).substr(4);
  const std::string value{equals == std::string_view::npos ? "" : option.substr(equals + 1)};
  const auto number = [&](i32 otherwise) {
    return value.empty() ? otherwise
                         : static_cast<i32>(std::clamp(std::strtol(value.c_str(), nullptr, 10), 0L, 1L << 30));
  };
  if (name == "eager") {
    settings.eager = settings.wait = true;
  } else if (name == "stress") {
    settings.eager = settings.wait = true;
    settings.stress = number(50);
  } else if (name == "wait") {
    settings.wait = true;
  } else if (name == "log") {
    settings.log = true;
  } else if (name == "perf-map") {
    settings.perf_map = true;
  } else if (name == "quick-calls") {
    settings.quick_calls = number(settings.quick_calls);
  } else if (name == "full-calls") {
    settings.full_calls = number(settings.full_calls);
  } else if (name == "limit") {
    settings.limit = number(0);
  } else if (name == "dump") {
    settings.dump = value;
  } else if (name == "skip") {
    settings.skip_passes = value;
  } else {
    fmt::print(stderr, "jarhost: ignoring the unknown JIT option {}\n", option);
  }
}

}  // namespace

void read_settings() {
  constexpr std::string_view kPrefix = "-Xjarhost:";
  for (const std::string_view argument : vm_options.arguments) {
    if (argument.starts_with(kPrefix)) apply_setting(argument.substr(kPrefix.size()));
  }
  settings.enabled = vm_options.jit;
}

}  // namespace jarhost::vm::jit
