#include "tests/e2e/interfaces/probe.hpp"

namespace jarhost::e2e {
namespace {

using testing::ContainsRegex;

TEST(Cli, DrivesAPluginFromDeployToRemoval) {
  Server server;
  server.start();
  EXPECT_THAT(server.cli({"deploy", probe_path()}), Exits(0, "probe: version 1 is running\n"));
  EXPECT_THAT(server.cli({"deploy", built("plugins/html-cleaner.jar"), "--name", "probe"}), Exits(0, "version 2"));
  EXPECT_EQ(server.cli({"call", "probe", "text", "-d", "<i>hi</i>"}).out, "hi");
  EXPECT_THAT(server.cli({"rollback", "probe"}), Exits(0, "is running"));
  EXPECT_THAT(server.cli({"ls", "probe"}).out, ContainsRegex("handler +probe.Probe\n"));

  EXPECT_THAT(server.cli({"deploy", built("plugins/boot-pkg-spi-impl-a-1.0-SNAPSHOT.jar"), "--name", "插件 a"}),
              Exits(0));
  EXPECT_EQ(server.cli({"call", "插件 a"}).out, "execute successfully\n");
  EXPECT_THAT(server.cli({"ls"}).out,
              testing::MatchesRegex("NAME    STATE .*\nprobe   running .*\n插件 a  running .*\n"));
  EXPECT_EQ(Json::parse(server.cli({"ls", "--json"}).out).at(1)["calls"]["total"], 1);

  EXPECT_THAT(server.cli({"rm", "probe"}), Exits(0, "freed"));
  EXPECT_EQ(Json::parse(server.cli({"rm", "插件 a", "--json"}).out)["outcome"], "freed");
  EXPECT_THAT(server.cli({"unloads"}), Exits(0, "插件 a version 1 (unload): freed"));
}

TEST(Cli, CallPassesMethodPathHeadersAndBytes) {
  Server server;
  start_with_probe(server);
  EXPECT_EQ(server.cli({"call", "probe"}).out, "GET / ");
  EXPECT_EQ(server.cli({"call", "probe", "/a b/é?x=1&y=%20", "-X", "DELETE"}).out, "DELETE /a b/é x=1&y=%20");
  EXPECT_EQ(server.cli({"call", "probe", "-H", "X-Id: 7", "/header?v=x-id"}).out, "7");
  Command echo = server.command({"call", "probe", "/echo", "-d", "@-"});
  echo.input = binary_text(200'000);
  EXPECT_TRUE(run(echo).out == echo.input);
  EXPECT_EQ(server.cli({"call", "probe", "/echo", "-d", "@" + write_file(server.home() / "body", "a\r\n")}).out,
            "a\r\n");
  EXPECT_THAT(server.cli({"call", "probe", "/status?v=418"}), Exits(1, "a body", "418"));
  EXPECT_EQ(Json::parse(server.cli({"call", "probe", "/status?v=202", "--json"}).out)["status"], 202);
  EXPECT_THAT(server.cli({"call", "probe", "/", "-H", "A: 1\r\nB: 2"}), Exits(2));
}

TEST(Cli, ConfigChangesSettingsAndLimits) {
  Server server;
  start_with_probe(server);
  Command change =
      server.command({"config", "probe", "a=1=2", "b=[x,y]", "--secret", "key", "--timeout", "1m", "--memory", "64m"});
  change.input = "\uFEFFhunter2\r\n";
  const Outcome changed = run(change);
  EXPECT_THAT(changed, Exits(0, "key = (secret)"));
  EXPECT_THAT(changed.out, Not(HasSubstr("hunter2")));
  EXPECT_EQ(server.get("/p/probe/setting?v=key").body, "hunter2");
  EXPECT_EQ(server.get("/p/probe/setting?v=b").body, "[x,y]");

  EXPECT_THAT(server.cli({"config", "probe", "--unset", "b", "--unset", "key", "--timeout", "0"}), Exits(0));
  EXPECT_EQ(
      Json::parse(server.cli({"config", "probe", "--json"}).out),
      Json::parse(
          R"({"settings": {"a": "1=2"}, "limits": {"timeoutMs": null, "memoryBytes": 67108864, "threads": null}})"));
  EXPECT_THAT(server.cli({"config", "probe", "novalue"}), Exits(2, "", "KEY=VALUE"));
  EXPECT_THAT(server.cli({"config", "probe", "a=\xE9"}), Exits(2, "", "UTF-8"));
}

TEST(Cli, LogsFollowAndKeepControlCharactersOffTheTerminal) {
  Server server;
  start_with_probe(server);
  ASSERT_THAT(server.get("/p/probe/print?v=%1B[2Jearlier"), Answers(200));
  EXPECT_THAT(server.cli({"logs", "probe", "-n", "1"}).out, testing::EndsWith("[probe] \\x1b[2Jearlier\n"));
  EXPECT_EQ(Json::parse(server.cli({"logs", "--json"}).out).back()["source"], "stdout");

  Process follower(server.command({"logs", "probe", "-f"}));
  ASSERT_TRUE(eventually([&] { return follower.out().find("earlier") != std::string::npos; }));
  ASSERT_THAT(server.get("/p/probe/print?v=later"), Answers(200));
  EXPECT_TRUE(eventually([&] { return follower.out().ends_with("later\n"); }));
}

TEST(Cli, ExitCodesTellFailuresApart) {
  Server server;
  start_with_probe(server);
  EXPECT_THAT(server.cli({"--version"}), Exits(0, "jarhost "));
  EXPECT_THAT(server.cli({"--help"}), Exits(0, "rollback"));
  EXPECT_THAT(server.cli({"rm", "prob"}), Exits(1, "", "probe"));
  EXPECT_THAT(server.cli({"rm", "prob", "--json"}), Exits(1, "\"status\": 404"));
  EXPECT_THAT(server.cli({"deploy", "absent.jar"}), Exits(1, "", "absent.jar: No such file"));
  EXPECT_THAT(server.cli({"deploy", server.home().path()}), Exits(1, "", "Is a directory"));
  EXPECT_THAT(server.cli({"deploy", write_file(server.home() / "empty.jar", "")}), Exits(1, "", "empty"));
  EXPECT_THAT(server.cli({}), Exits(2, "", "serve"));
  EXPECT_THAT(server.cli({"rm"}), Exits(2, "", "NAME"));
  EXPECT_THAT(server.cli({"ls", "--url", "localhost:1"}), Exits(2, "", "http://"));
  const std::string large = write_file(server.home() / "large.jar", std::string(20 << 20, 'x'));
  EXPECT_THAT(run(server.command({"deploy", large}, {{"JARHOST_TOKEN", "wrong"}})), Exits(4, "", "JARHOST_TOKEN"));
}

TEST(Cli, CheckSaysWhetherAJarWouldLoadAndLeavesNothing) {
  const Server server;
  const std::string jvm = "--jvm=" + jvm_under_test();
  const Outcome sound = server.cli({"check", jvm, probe_path()});
  EXPECT_THAT(sound, Exits(0, "would load"));
  EXPECT_THAT(sound.out, ContainsRegex("handler +probe.Probe"));
  const std::string half = write_file(server.root() / "half.jar", probe_jar().substr(0, 1000));
  const Outcome damaged = server.cli({"check", jvm, half, "--json"});
  EXPECT_THAT(damaged, Exits(1, "", "would not load"));
  EXPECT_EQ(Json::parse(damaged.out)["loads"], false);
  EXPECT_THAT(run(server.command({"check", probe_path()}, {{"JARHOST_CLASSPATH", "absent.jar"}})),
              Exits(1, "", "absent.jar"));
  EXPECT_TRUE(std::filesystem::is_empty(server.home().path()));
}

// Builds the project with javac, as Maven would need the network.
TEST(Cli, NewWritesAProjectThatDeploysAsItIs) {
  Server server;
  server.start();
  ASSERT_THAT(server.cli({"new", "tax-rules/"}), Exits(0, "target/tax-rules.jar"));
  const std::string project = server.root() / "tax-rules";
  EXPECT_THAT(read_file(project + "/pom.xml"), HasSubstr("<artifactId>tax-rules</artifactId>"));
  EXPECT_THAT(read_file(project + "/src/test/java/com/example/taxrules/GreeterTest.java"), HasSubstr("@Test"));
  ASSERT_THAT(run({{in_jdk("bin/javac"), "-Xlint:all", "-Werror", "-cp", "lib/jarhost-spi.jar", "-d", "classes",
                    "src/main/java/com/example/taxrules/Greeter.java"},
                   {},
                   "",
                   project}),
              Exits(0));
  ASSERT_THAT(run({{in_jdk("bin/jar"), "cf", "tax-rules.jar", "-C", "classes", ".", "-C", "src/main/resources", "."},
                   {},
                   "",
                   project}),
              Exits(0));
  ASSERT_THAT(server.cli({"deploy", project + "/tax-rules.jar"}), Exits(0));
  EXPECT_EQ(server.cli({"call", "tax-rules", "/?name=Ada"}).out, "Hello, Ada!");

  EXPECT_THAT(server.cli({"new", "tax-rules"}), Exits(1, "", "exists"));
  EXPECT_THAT(server.cli({"new", "a<b"}), Exits(2, "", "a<b"));
  EXPECT_THAT(server.cli({"new", "other", "--package", "com.new"}), Exits(2, "", "com.new"));
  EXPECT_THAT(server.cli({"new", "2fa"}), Exits(0));
  EXPECT_TRUE(std::filesystem::exists(server.root() / "2fa/src/main/java/com/example/plugin2fa/Greeter.java"));
}

TEST(Cli, JavaHandsItsArgumentsToTheBuiltinJvm) {
  if (jvm_under_test() != "builtin") GTEST_SKIP() << "`jarhost java` has only the one JVM";
  const Server server;
  EXPECT_THAT(server.cli({"java", "-version"}), Exits(0, "", "jarhost"));
  EXPECT_THAT(server.cli({"java", "-server", "-XXaltjvm=zero", "-version"}), Exits(0, "", "jarhost"));
  const std::string source = write_file(
      server.home() / "Echo.java", "class Echo { public static void main(String[] a) { System.out.print(a[0]); } }");
  EXPECT_THAT(server.cli({"java", "-cp", ".", "-client", source, "-server"}), Exits(0, "-server"));
  EXPECT_THAT(server.cli({"java", "-cp", probe_path(), "Absent", "--help"}), Exits(1, "", "Absent"));
}

TEST(Installation, ServesAnExampleFromAnyPrefix) {
  const Server folders;
  const std::string prefix = folders.home() / "pre fix";
  ASSERT_THAT(run({{"cmake", "--install", built(""), "--prefix", prefix}}), Exits(0));
  Command serve = folders.command({"serve", "--port", "0", "--jvm", jvm_under_test(), "--config",
                                   prefix + "/share/jarhost/jarhost.toml", "--ephemeral", "--root",
                                   prefix + "/share/jarhost/examples"});
  serve.arguments.front() = prefix + "/bin/jarhost";
  Process host(serve);
  ASSERT_TRUE(eventually([&] { return host.out().find("  token ") != std::string::npos || !host.running(); }));
  const std::string banner = host.out();
  ASSERT_THAT(banner, HasSubstr("127.0.0.1:")) << host.err();

  Client client(std::stoi(banner.substr(banner.find("127.0.0.1:") + 10)));
  EXPECT_THAT(client.get("/loadFromRoot?jarName=html-cleaner"), Answers(200, "jar load successfully"));
  EXPECT_EQ(client.request("POST", "/p/html-cleaner/text", {}, "<p>installed</p>").body, "installed");
  EXPECT_THAT(client.get("/"), Answers(200, "<title>jarhost</title>"));
  EXPECT_THAT(read_file("/proc/" + std::to_string(host.pid()) + "/maps"), Not(HasSubstr(built("lib"))));
}

}  // namespace
}  // namespace jarhost::e2e
