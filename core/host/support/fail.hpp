#pragma once

#include <fmt/core.h>

#include "core/host/error.hpp"

namespace jarhost::host {

template <class... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(kind, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace jarhost::host
