#pragma once

#include "tests/e2e/harness/server.hpp"

namespace jarhost::e2e {

inline std::string probe_path() { return built("fixtures/probe.jar"); }
inline std::string probe_jar() { return read_file(probe_path()); }

// Starts the server with tests/e2e/probe deployed as "probe".
inline void start_with_probe(Server& server, const Arguments& arguments = {}, const Environment& environment = {}) {
  const Reply reply = server.start(arguments, environment).deploy("probe", probe_jar());
  if (reply.status != 201) throw std::runtime_error("cannot deploy the probe: " + reply.body);
}

// Every byte value, and no period that a buffer's size would share.
inline std::string binary_text(std::size_t size) {
  std::string bytes(size, '\0');
  for (std::size_t i = 0; i < size; ++i) bytes[i] = static_cast<char>(i + i / 251);
  return bytes;
}

inline testing::Matcher<const Outcome&> Exits(int code, const std::string& out = "", const std::string& err = "") {
  return AllOf(testing::Field("code", &Outcome::code, code), testing::Field("out", &Outcome::out, HasSubstr(out)),
               testing::Field("err", &Outcome::err, HasSubstr(err)));
}

inline std::ostream& operator<<(std::ostream& out, const Outcome& outcome) {
  return out << "exit code " << outcome.code << "\nstdout: " << outcome.out << "\nstderr: " << outcome.err;
}

}  // namespace jarhost::e2e
