#include <sstream>

#include "tests/e2e/interfaces/probe.hpp"

namespace jarhost::e2e {
namespace {

TEST(Options, CommandLineBeatsEnvironmentBeatsFile) {
  Server server;
  const std::string file = write_file(server.home() / "jarhost.toml",
                                      "\xEF\xBB\xBF# saved on Windows\r\ntimeout = \"1s\"\r\nplugin_threads = 1\r\n"
                                      "plugin-memory = '48 MB' # a comment\r\nephemeral = true\r\nwatch = false\r\n"
                                      "jvm-options = [\r\n  \"-Da=1, 2\",\r\n  \"-Db=3\",\r\n]\r\n");
  start_with_probe(server, {"--config", file, "--timeout", "0120s"},
                   {{"JARHOST_TIMEOUT", "2s"}, {"JARHOST_PLUGIN_THREADS", "9"}});
  EXPECT_EQ(server.get("/api/v1/plugins/probe").json()["limits"],
            (Json{{"timeoutMs", 120'000}, {"threads", 9}, {"memoryBytes", 48 << 20}}));
  const Json properties = server.get("/info").json();
  EXPECT_EQ(properties["a"], "1, 2");
  EXPECT_EQ(properties["b"], "3");
  EXPECT_TRUE(std::filesystem::is_empty(server.root().path())) << "an ephemeral host keeps no state";
}

TEST(Options, BadOnesAreNamed) {
  const Server server;
  const auto expect_usage = [&](Arguments arguments, const std::string& cause, const Environment& environment = {}) {
    arguments.insert(arguments.begin(), {"serve", "--port", "0"});
    EXPECT_THAT(run(server.command(arguments, environment)), Exits(2, "", cause));
  };
  for (const char* time : {"30", "1.5s", "s", "2 weeks"}) expect_usage({"--timeout", time}, "a unit, such as 500ms");
  expect_usage({"--timeout", "99999999999999999999h"}, "out of range");
  expect_usage({"--timeout", "0s"}, "--timeout");
  expect_usage({"--plugin-memory", "-5m"}, "--plugin-memory");
  expect_usage({"--plugin-memory", "256b"}, "1 MiB to");
  expect_usage({"--root", "absent"}, "absent");
  expect_usage({"--state", "a", "--ephemeral"}, "exclude");
  expect_usage({"--tls-cert", "a"}, "--tls-key");
  expect_usage({"--colour"}, "--colour");
  expect_usage({}, "JARHOST_PLUGIN_THREADS", {{"JARHOST_PLUGIN_THREADS", "many"}});
  expect_usage({}, "JARHOST_WATCH", {{"JARHOST_WATCH", "perhaps"}});
  expect_usage({"--config", "absent.toml"}, "absent.toml");
  expect_usage({"--config", write_file(server.home() / "a.toml", "\ntimeout = 30s")}, "line 2");
  expect_usage({"--config", write_file(server.home() / "b.toml", "prot = 1")}, "no option \"prot\"");
  expect_usage({"--config", write_file(server.home() / "c.toml", "[server]\nport = 1")}, "sections");
  EXPECT_THAT(server.cli({"serve", "--port", "70000"}), Exits(2, "", "--port"));
  EXPECT_THAT(server.cli({"serve", "--port", "0", "--public", "8000"}), Exits(1, "", "ADDR:PORT"));
}

TEST(Options, WhatTheDefaultJvmCannotDoIsNamedWithTheWayOut) {
  if (jvm_under_test() != "builtin") GTEST_SKIP() << "it is the built-in one";
  const Server server;
  const Arguments serve{"serve", "--port", "0", "--ephemeral"};
  EXPECT_THAT(run(server.command(serve, {{"JAVA_TOOL_OPTIONS", "-javaagent:apm.jar"}})),
              AllOf(Exits(1, "", "no agents"), Exits(1, "", "--jvm system")));
}

TEST(Options, TheDefaultJvmRunsUnderALimitOnAddressesOrSaysWhatItNeeds) {
  if (jvm_under_test() != "builtin") GTEST_SKIP() << "it is the built-in one";
  const Server server;
  const auto check_within = [&](const std::string& kib) {
    Command check = server.command({"check", probe_path(), "-J-Xmx256m"});
    check.arguments.insert(check.arguments.begin(), {"sh", "-c", R"(ulimit -v "$0" && exec "$@")", kib});
    return run(check);
  };
  EXPECT_THAT(check_within("2000000"), AllOf(Exits(1, "", "5 GB more than the heap"), Exits(1, "", "--jvm system")));
  EXPECT_THAT(check_within("5200000"), Exits(0, "would load"));
}

TEST(Options, BusyPortNamesTheOptionToChange) {
  Server server;
  const std::string port = std::to_string(server.start().port());
  EXPECT_THAT(server.cli({"serve", "--ephemeral", "--port", port}), Exits(1, "", "--port"));
  EXPECT_THAT(server.cli({"serve", "--ephemeral", "--port", "0", "--public", "127.0.0.1:" + port}),
              Exits(1, "", "--public"));
}

TEST(Options, DefaultListenerAnswersOnIpv6LoopbackToo) {
  const std::string addresses = "/proc/net/if_inet6";
  if (!std::filesystem::exists(addresses) ||
      read_file(addresses).find(std::string(31, '0') + "1 ") == std::string::npos) {
    GTEST_SKIP() << "this machine has no ::1";
  }
  Server server;
  EXPECT_THAT(Client(server.start().port(), "::1").get("/lite"), Answers(200));
}

TEST(Options, JsonLogHasOneObjectALine) {
  Server server;
  server.launch({"--log-format", "json"});
  ASSERT_TRUE(server.wait_for_output("}\n"));
  const std::string url = Json::parse(server.process().out()).at("url");
  ASSERT_THAT(server.cli({"deploy", probe_path(), "--url", url}), Exits(0));
  ASSERT_THAT(server.cli({"call", "probe", "/throw?v=%22two%0Alines", "--url", url}), Exits(1));
  ASSERT_THAT(server.cli({"call", "probe", "/print?v=printed", "--url", url}), Exits(0));
  server.stop();
  std::string messages;
  std::istringstream log(server.output());
  for (std::string line; std::getline(log, line);)
    messages += Json::parse(line).at("message").get<std::string>() + "\n";
  EXPECT_THAT(messages, AllOf(HasSubstr("audit: PUT"), HasSubstr("\"two\n"), HasSubstr("printed\n")));
}

}  // namespace
}  // namespace jarhost::e2e
