#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <span>

#include "core/host/host.hpp"
#include "http/embedded.hpp"
#include "http/text.hpp"
#include "lite/authoring.hpp"
#include "lite/failure.hpp"

namespace jarhost {
std::span<const http::EmbeddedFile> template_files();
}

namespace jarhost::lite {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kJavaKeywords =
    " _ abstract assert boolean break byte case catch char class const continue default do double else enum extends"
    " false final finally float for goto if implements import instanceof int interface long native new null package"
    " private protected public return short static strictfp super switch synchronized this throw throws transient true"
    " try void volatile while ";

bool is_alphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

bool is_identifier(std::string_view word) {
  return !word.empty() && std::isdigit(static_cast<unsigned char>(word.front())) == 0 &&
         std::ranges::all_of(word, [](char c) { return is_alphanumeric(c) || c == '_'; }) &&
         kJavaKeywords.find(fmt::format(" {} ", word)) == std::string_view::npos;
}

bool is_package(std::string_view name) {
  if (name.ends_with('.') || name == "java" || name.starts_with("java.")) return false;
  while (!name.empty()) {
    if (!is_identifier(http::take_until(name, '.'))) return false;
  }
  return true;
}

std::string package_for(const std::string& name) {
  std::string word;
  for (const char c : name) {
    if (is_alphanumeric(c)) word += static_cast<char>(std::tolower(c));
  }
  return "com.example." + (is_identifier(word) ? word : "plugin" + word);
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

void write_file(const fs::path& path, std::string_view bytes) {
  fs::create_directories(path.parent_path());
  std::ofstream out(path, std::ios::binary);
  if (!(out << bytes << std::flush))
    throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

}  // namespace

void new_project(const std::string& folder, const std::string& package) {
  const fs::path root = (fs::absolute(folder) / "").lexically_normal().parent_path();
  const std::string name = root.filename();
  if (!std::ranges::all_of(name, [](char c) { return is_alphanumeric(c) || c == '-' || c == '_' || c == '.'; })) {
    throw Failure(ExitCode::Usage, fmt::format("Maven cannot name a project \"{}\": use A-Z, a-z, 0-9, - and _", name));
  }
  const std::string java_package = package.empty() ? package_for(name) : package;
  if (!is_package(java_package)) throw Failure(ExitCode::Usage, fmt::format("\"{}\" is no Java package name", package));
  if (fs::exists(root) && !(fs::is_directory(root) && fs::is_empty(root))) {
    throw Failure(ExitCode::Failed, fmt::format("{} exists, and is not an empty folder", folder));
  }

  for (const http::EmbeddedFile& file : template_files()) {
    write_file(root / replaced(std::string(file.path), "PACKAGE", replaced(java_package, ".", "/")),
               replaced(replaced(std::string(file.bytes), "@PACKAGE@", java_package), "@NAME@", name));
  }
  write_file(root / "lib/jarhost-spi.jar", host::spi_jar_bytes());
  fmt::print(
      "Created {0}. Next:\n  cd {0}\n  mvn package\n  jarhost deploy target/{1}.jar\n  jarhost call {1} '/?name=Ada'\n",
      folder, name);
}

}  // namespace jarhost::lite
