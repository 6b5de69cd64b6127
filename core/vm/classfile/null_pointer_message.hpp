// The helpful text of a NullPointerException (JEP 358): what failed, and which expression was null.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/vm/classfile/attributes.hpp"

namespace jarhost::vm {

// For verified or trusted code; in modified UTF-8. Empty when the instruction at `bci` cannot itself have met a null,
// as when the program wrote `new NullPointerException()`.
std::optional<std::string> null_pointer_message(const ConstantPoolView& pool, const CodeAttribute& code,
                                                std::string_view method_descriptor, bool is_static, std::uint32_t bci);

}  // namespace jarhost::vm
