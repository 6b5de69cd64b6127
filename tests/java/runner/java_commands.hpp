#pragma once

#include "tests/e2e/harness/process.hpp"

namespace jarhost::e2e {

inline Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// The JDK's own launcher, with our libjvm.so dropped in.
inline Command our_java(const Arguments& arguments) {
  return {Arguments{in_jdk("bin/java"), "-XXaltjvm=" JARHOST_VM_FOLDER} + arguments,
          {{"JAVA_HOME", in_jdk()}, {"LD_PRELOAD", JARHOST_VM_PRELOAD}}};
}

// The end of a command line that runs a class of tests/java.
inline Arguments java_case(const std::string& main_class) {
  const std::string folder = JARHOST_JAVA_TESTS;
  return {"--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED", "-Djava.library.path=" + folder, "-cp",
          folder + "/cases.jar", main_class};
}

}  // namespace jarhost::e2e
