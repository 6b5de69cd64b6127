// Reads the options of JNI_CreateJavaVM, JAVA_TOOL_OPTIONS and JARHOST_VM into vm_options.
#pragma once

#include <jni.h>

#include <optional>
#include <string>

namespace jarhost::vm {

// Says what is wrong, if anything is.
std::optional<std::string> apply_vm_options(const JavaVMInitArgs& arguments);

}  // namespace jarhost::vm
