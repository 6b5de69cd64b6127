// Expands a method's StackMapTable (JVMS §4.7.4).
#pragma once

#include <vector>

#include "core/vm/verifier/checked_method.hpp"

namespace jarhost::vm::verifier {

struct MappedFrame {
  std::uint32_t bci;
  Frame frame;
};

// In order of bci; each is at the start of an instruction and within max_locals and max_stack.
std::vector<MappedFrame> read_stack_map(CheckedMethod& method, const Frame& entry);

}  // namespace jarhost::vm::verifier
