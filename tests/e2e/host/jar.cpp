#include "tests/e2e/host/jar.hpp"

#include <zip.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "tests/e2e/harness/files.hpp"

namespace jarhost::e2e {

Jar Jar::read(const std::string& path) {
  const std::unique_ptr<zip_t, void (*)(zip_t*)> zip(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard);
  if (!zip) throw std::runtime_error("cannot open " + path);
  Jar jar;
  for (zip_int64_t i = 0; i < zip_get_num_entries(zip.get(), 0); ++i) {
    zip_stat_t status;
    zip_stat_index(zip.get(), i, 0, &status);
    std::string bytes(status.size, '\0');
    zip_file_t* file = zip_fopen_index(zip.get(), i, 0);
    zip_fread(file, bytes.data(), bytes.size());
    zip_fclose(file);
    jar.add(status.name, std::move(bytes));
  }
  return jar;
}

Jar Jar::boot(const std::string& class_name) { return Jar().add_provider(class_name); }

Jar Jar::probe(const std::string& version) {
  return Jar().add_provider("fixtures.Probe", kHandlerServices).add_class("fixtures.Native").add("version", version);
}

Jar Jar::library(char version) {
  Jar jar = Jar().add_class("library.Library");
  std::string& code = jar.entries.at("library/Library.class");
  code = patched(code, "library-1", std::string("library-") + version);
  return jar;
}

Jar& Jar::add(const std::string& name, std::string bytes) {
  entries[name] = std::move(bytes);
  return *this;
}

Jar& Jar::add_all(const Jar& other, const std::string& prefix) {
  for (const auto& [name, bytes] : other.entries) add(prefix + name, bytes);
  return *this;
}

Jar& Jar::add_class(const std::string& class_name) {
  static const Jar fixtures = read(FIXTURES_JAR);
  std::string path = class_name;
  std::ranges::replace(path, '.', '/');
  add(path + ".class", fixtures.entries.at(path + ".class"));
  for (const auto& [name, bytes] : fixtures.entries) {
    if (name.starts_with(path + "$")) add(name, bytes);
  }
  return *this;
}

Jar& Jar::add_provider(const std::string& class_name, const std::string& services_file) {
  entries[services_file] += class_name + "\n";
  return add_class(class_name);
}

Jar& Jar::manifest(const std::string& lines) {
  return add("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\n" + lines + "\n");
}

std::string Jar::bytes(bool deflated) const {
  const TempDir folder;
  const std::string path = folder / "built.jar";
  zip_t* zip = zip_open(path.c_str(), ZIP_CREATE, nullptr);
  for (const auto& [name, content] : entries) {
    zip_source_t* source = zip_source_buffer(zip, content.data(), content.size(), 0);
    const zip_int64_t index = zip_file_add(zip, name.c_str(), source, ZIP_FL_ENC_UTF_8);
    zip_set_file_compression(zip, index, deflated ? ZIP_CM_DEFLATE : ZIP_CM_STORE, deflated ? 1 : 0);
    zip_file_set_mtime(zip, index, 1'600'000'000, 0);
  }
  if (zip_close(zip) != 0) throw std::runtime_error(zip_strerror(zip));
  return read_file(path);
}

std::string patched(std::string bytes, std::string_view from, std::string_view to) {
  return bytes.replace(bytes.find(from), from.size(), to);
}

}  // namespace jarhost::e2e
