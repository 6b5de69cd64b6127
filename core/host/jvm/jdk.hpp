#pragma once

#include <string>

#include "core/host/options.hpp"

namespace jarhost::host {

// Which JVM to run, on which class library.
struct JvmChoice {
  std::string home;
  int release = 0;  // 17 for Java 17.
  std::string library;
  bool builtin = false;
  std::string why_not_builtin;  // Set if "auto" had to settle for a stock JVM.
};

JvmChoice choose_jvm(const JvmOptions& options);

}  // namespace jarhost::host
