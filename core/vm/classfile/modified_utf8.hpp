// The class file's and JNI's text encoding (JVMS §4.4.7): UTF-16 units coded one by one, and NUL in two bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace jarhost::vm {

// Class files before version 48 may spend more bytes on a unit than it needs.
bool is_valid_modified_utf8(std::string_view text, bool allow_overlong = false);
bool is_ascii(std::string_view text);

// Decoding accepts any bytes: one that starts no complete sequence stands for itself.
std::u16string decode_modified_utf8(std::string_view text);

std::size_t modified_utf8_length(std::u16string_view units);
std::string encode_modified_utf8(std::u16string_view units);
std::string encode_modified_utf8(std::span<const std::uint8_t> latin1);

}  // namespace jarhost::vm
