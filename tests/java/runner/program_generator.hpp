// Makes Java programs at random, to find where the compiler and the interpreter disagree.
#pragma once

#include <string>

namespace jarhost::e2e {

// The source of the class `name`; the same for the same seed. Its main method takes a number of rounds, in which the
// inputs grow stranger, and prints a checksum for each of its methods.
std::string generate_program(const std::string& name, unsigned seed);

}  // namespace jarhost::e2e
