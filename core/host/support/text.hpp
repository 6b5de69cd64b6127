// Text helpers, which http and lite use too.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jarhost::host {

// These drop what is not valid in the source encoding.
std::string to_utf8(std::u16string_view text);
std::u16string to_utf16(std::string_view text);

// Valid UTF-8 with control characters spelled out, so that a user's text cannot forge a log line or drive a terminal.
std::string printable(std::string_view text);

std::string_view without_byte_order_mark(std::string_view text);  // Which Windows editors put before UTF-8.
// The parts between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);
// The lines of a text file: any of LF, CRLF and CR ends one, and a UTF-8 byte order mark is dropped.
std::vector<std::string_view> lines_of(std::string_view text);
std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
std::string replaced(std::string_view text, char from, char to);

// Escapes all but letters, digits and "-._~"; in a path, slashes stay too.
std::string percent_encoded_segment(std::string_view text);
std::string percent_encoded(std::string_view path);
// As browsers decode: a "%" without two hex digits, like any byte that should have been escaped, stands for itself.
std::string percent_decoded(std::string_view text);

std::string in_units(std::uint64_t bytes);  // "1.5 MiB"

// The few names most like the one asked for, as "a, b, c and 7 more".
std::string closest_names(std::string_view wanted, std::span<const std::string> known);

}  // namespace jarhost::host
