#pragma once

#include <map>
#include <string>
#include <string_view>

namespace jarhost::e2e {

inline constexpr const char* kBootServices = "META-INF/services/com.demo.spi.BootSpi";
inline constexpr const char* kHandlerServices = "META-INF/services/jarhost.spi.Plugin";

// A jar under construction.
struct Jar {
  static Jar read(const std::string& path);
  // A BootSpi plugin of one fixture class.
  static Jar boot(const std::string& class_name = "fixtures.Counting");
  // A handler plugin: fixtures.Probe, which calls itself `version`.
  static Jar probe(const std::string& version = "v1");
  // library.Library, whose version() ends in this digit.
  static Jar library(char version);

  Jar& add(const std::string& name, std::string bytes);
  Jar& add_all(const Jar& other, const std::string& prefix = "");
  Jar& add_class(const std::string& class_name);  // A fixture, with its nested classes.
  Jar& add_provider(const std::string& class_name, const std::string& services_file = kBootServices);
  Jar& manifest(const std::string& lines);

  [[nodiscard]] std::string bytes(bool deflated = true) const;

  std::map<std::string, std::string> entries;
};

// With the first `from` replaced; throws if there is none.
std::string patched(std::string bytes, std::string_view from, std::string_view to);

}  // namespace jarhost::e2e
