// Formatting and the VM's own output. Only fmt's type-erased core is included, which keeps every file quick to compile.
#pragma once

#include <fmt/core.h>

#include <string_view>

namespace jarhost::vm {

// A line in HotSpot's log format, on standard output: "[0.012s][info][class,load] text".
void log_line(std::string_view tags, std::string_view text);
double uptime_seconds();

// For our own bugs, never for bad input: prints the crash report and aborts.
[[noreturn]] void fatal(std::string_view message);

#define JARHOST_CHECK(condition)                              \
  (__builtin_expect(static_cast<bool>(condition), 1) ? void() \
                                                     : ::jarhost::vm::check_failed(#condition, __FILE__, __LINE__))
[[noreturn]] void check_failed(const char* condition, const char* file, int line);

}  // namespace jarhost::vm
