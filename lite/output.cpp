#include "lite/output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/host/support/text.hpp"

namespace jarhost::lite {
namespace {

// fmt knows which characters are wide, but tells only by how much it pads.
std::size_t width_of(const std::string& text) {
  const std::size_t ample = 2 * text.size() + 1;
  return ample - (fmt::format("{:{}}", text, ample).size() - text.size());
}

}  // namespace

void print_json(const Json& value) { fmt::print("{}\n", value.dump(2, ' ', false, Json::error_handler_t::replace)); }

void print_table(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()), 1);
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  for (const Row& row : rows) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i) fmt::print("{:{}}  ", row[i], widths[i]);
    fmt::print("{}\n", row.back());
  }
}

std::string printable_lines(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : host::split(text, '\n')) lines.push_back(host::printable(line));
  return fmt::format("{}", fmt::join(lines, "\n    "));
}

std::string cell(const Json& value) {
  if (value.is_null()) return "-";
  return value.is_string() ? printable_lines(value.get<std::string>()) : value.dump();
}

std::string size_cell(const Json& bytes) { return bytes.is_null() ? "-" : host::in_units(bytes.get<std::uint64_t>()); }

}  // namespace jarhost::lite
