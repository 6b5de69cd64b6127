// The minor collection.
#pragma once

#include <array>
#include <cstddef>

namespace jarhost::vm {

inline constexpr unsigned kMaxAge = 15;

// What a minor collection left in the survivor space, by age.
using AgeTable = std::array<std::size_t, kMaxAge + 1>;

// While the world is stopped. Empties eden and the occupied survivor into the other one; an object that has reached
// `tenuring_age`, or finds no room, goes to the old generation.
AgeTable scavenge(unsigned tenuring_age);

}  // namespace jarhost::vm
