// Unchecked reads of the class-file format's big-endian numbers.
#pragma once

#include <cstdint>

namespace jarhost::vm {

constexpr std::uint16_t load_u2(const std::uint8_t* at) { return static_cast<std::uint16_t>(at[0] << 8 | at[1]); }
constexpr std::uint32_t load_u4(const std::uint8_t* at) { return std::uint32_t{load_u2(at)} << 16 | load_u2(at + 2); }
constexpr std::uint64_t load_u8(const std::uint8_t* at) { return std::uint64_t{load_u4(at)} << 32 | load_u4(at + 4); }
constexpr std::int32_t load_s1(const std::uint8_t* at) { return (at[0] ^ 0x80) - 0x80; }
constexpr std::int16_t load_s2(const std::uint8_t* at) { return static_cast<std::int16_t>(load_u2(at)); }
constexpr std::int32_t load_s4(const std::uint8_t* at) { return static_cast<std::int32_t>(load_u4(at)); }

}  // namespace jarhost::vm
