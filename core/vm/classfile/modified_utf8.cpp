#include "core/vm/classfile/modified_utf8.hpp"

#include <cstring>

namespace jarhost::vm {
namespace {

struct CodedUnit {
  char16_t unit;
  std::size_t length;
};

constexpr std::size_t coded_length(char16_t unit) {
  if (unit != 0 && unit < 0x80) return 1;
  return unit < 0x800 ? 2 : 3;
}

CodedUnit first_unit(std::string_view text) {
  const auto byte = [&](std::size_t at) { return static_cast<std::uint8_t>(text[at]); };
  const auto continues = [&](std::size_t at) { return at < text.size() && (byte(at) & 0xc0) == 0x80; };
  if ((byte(0) & 0xe0) == 0xc0 && continues(1))
    return {static_cast<char16_t>((byte(0) & 0x1f) << 6 | (byte(1) & 0x3f)), 2};
  if ((byte(0) & 0xf0) == 0xe0 && continues(1) && continues(2)) {
    return {static_cast<char16_t>((byte(0) & 0x0f) << 12 | (byte(1) & 0x3f) << 6 | (byte(2) & 0x3f)), 3};
  }
  return {byte(0), 1};
}

template <class Units>
std::string encode_units(const Units& units) {
  std::string text;
  text.reserve(units.size());
  for (const char16_t unit : units) {
    const std::size_t length = coded_length(unit);
    if (length == 1) {
      text += static_cast<char>(unit);
      continue;
    }
    if (length == 3) text += static_cast<char>(0xe0 | unit >> 12);
    text += static_cast<char>((length == 3 ? 0x80 : 0xc0) | (unit >> 6 & 0x3f));
    text += static_cast<char>(0x80 | (unit & 0x3f));
  }
  return text;
}

}  // namespace

bool is_valid_modified_utf8(std::string_view text, bool allow_overlong) {
  // Nearly all is ASCII without a zero, which is when no byte has its high bit set, before or after taking one off.
  for (std::uint64_t eight = 0; text.size() >= sizeof eight; text.remove_prefix(sizeof eight)) {
    std::memcpy(&eight, text.data(), sizeof eight);
    if (((eight | (eight - 0x0101010101010101)) & 0x8080808080808080) != 0) break;
  }
  while (!text.empty() && static_cast<signed char>(text[0]) > 0) text.remove_prefix(1);
  while (!text.empty()) {
    const auto [unit, length] = first_unit(text);
    if (allow_overlong ? length < coded_length(unit) : length != coded_length(unit)) return false;
    text.remove_prefix(length);
  }
  return true;
}

bool is_ascii(std::string_view text) {
  unsigned all = 0;
  for (const char letter : text) all |= static_cast<std::uint8_t>(letter);
  return all < 0x80;
}

std::u16string decode_modified_utf8(std::string_view text) {
  std::u16string units;
  units.reserve(text.size());
  while (!text.empty()) {
    const auto [unit, length] = first_unit(text);
    units += unit;
    text.remove_prefix(length);
  }
  return units;
}

std::size_t modified_utf8_length(std::u16string_view units) {
  std::size_t length = 0;
  for (const char16_t unit : units) length += coded_length(unit);
  return length;
}

std::string encode_modified_utf8(std::u16string_view units) { return encode_units(units); }
std::string encode_modified_utf8(std::span<const std::uint8_t> latin1) { return encode_units(latin1); }

}  // namespace jarhost::vm
