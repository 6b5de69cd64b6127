// How commands print for people and for scripts.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace jarhost::lite {

using Json = nlohmann::json;
using Row = std::vector<std::string>;

void print_json(const Json& value);
// Aligns the columns by their width on a terminal.
void print_table(const std::vector<Row>& rows);

// For a log or a terminal: further lines are indented, and other control characters are spelled out.
std::string printable_lines(std::string_view text);
// A value as a table shows it; null is "-".
std::string cell(const Json& value);
std::string size_cell(const Json& bytes);

}  // namespace jarhost::lite
