// How much of a thread's two stacks lies beyond their limits.
#pragma once

#include <cstddef>

namespace jarhost::vm {

// Interpreted frames get this many times -Xss, which lets them go about as deep as HotSpot's.
inline constexpr std::size_t kFrameStackFactor = 2;
// A frame is checked by where it starts, so this holds the largest one, and what deoptimisation pushes.
inline constexpr std::size_t kFrameStackReserve = std::size_t{2} << 20;
// For native methods and the VM's own C++, which do not check.
inline constexpr std::size_t kNativeStackReserve = std::size_t{128} << 10;
// What both limits give way by while a StackOverflowError is made.
inline constexpr std::size_t kOverflowAllowance = std::size_t{48} << 10;

}  // namespace jarhost::vm
