#pragma once

#include <string>

namespace jarhost::lite {

// Found from the executable's own place, which has the same neighbours in a build tree and in an installation.
std::string builtin_jvm_library();

// `jarhost java ARGS`; returns the exit code.
int run_java(int argc, char** argv);

}  // namespace jarhost::lite
