#include "tests/bench/jars.hpp"

#include <fmt/core.h>
#include <zip.h>

#include <algorithm>
#include <random>
#include <stdexcept>
#include <vector>

#include "tests/e2e/harness/files.hpp"

namespace jarhost::bench {

std::string jar_named(const std::string& name) { return e2e::read_file(e2e::built("bench/" + name + ".jar")); }

std::string padded_jar(std::size_t bytes, std::size_t entries) {
  std::vector<std::uint64_t> noise(bytes / entries / sizeof(std::uint64_t));
  std::ranges::generate(noise, std::mt19937_64());
  const e2e::TempDir folder;
  const std::string path = e2e::write_file(folder / "padded.jar", jar_named("small"));
  zip_t* jar = zip_open(path.c_str(), 0, nullptr);
  bool written = jar != nullptr;
  for (std::size_t i = 0; written && i < entries; ++i) {
    const std::string name = fmt::format("padding/package{}/Entry{}.bin", i / 50, i);
    zip_source_t* content = zip_source_buffer(jar, noise.data(), noise.size() * sizeof(std::uint64_t), 0);
    const zip_int64_t index = zip_file_add(jar, name.c_str(), content, 0);
    written = index >= 0 && zip_set_file_compression(jar, index, ZIP_CM_STORE, 0) == 0;
  }
  if (!written || zip_close(jar) != 0) throw std::runtime_error("cannot write " + path);
  return e2e::read_file(path);
}

std::string made_unique(std::string jar) {
  static int copies = 0;
  const std::string comment = std::to_string(++copies);
  jar[jar.size() - 2] = static_cast<char>(comment.size());  // A zip file ends with its comment's length and text.
  jar += comment;
  return jar;
}

}  // namespace jarhost::bench
