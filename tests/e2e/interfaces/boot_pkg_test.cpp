#include <filesystem>

#include "tests/e2e/interfaces/probe.hpp"

namespace jarhost::e2e {
namespace {

void expect_text(const Reply& reply, const std::string& body) {
  EXPECT_EQ(reply.status, 200);
  EXPECT_EQ(reply.body, body);
  EXPECT_EQ(reply.header("content-type"), "text/plain; charset=utf-8");
  EXPECT_EQ(reply.header("cache-control"), "no-store");
}

TEST(BootPkg, WalkthroughGivesItsRepliesToTheByte) {
  const std::string shared = "boot-pkg-spi-impl-1.0-SNAPSHOT";
  const std::string plugin = "boot-pkg-spi-impl-a-1.0-SNAPSHOT";
  Server server;
  for (const std::string& jar : {shared + ".jar", plugin + ".jar"}) {
    std::filesystem::copy_file(built("plugins/" + jar), server.root() / jar);
  }
  Client client(server.start({"--ephemeral", "--classpath", shared + ".jar"}).port());
  const auto printed_by = [&](const std::string& target, const std::string& reply) {
    const std::size_t before = server.process().out().size();
    expect_text(client.get(target), reply);
    return server.process().out().substr(before);
  };

  expect_text(client.get("/lite"), "lite is running");
  EXPECT_THAT(client.get("/classpath"), Answers(200, shared + ".jar"));
  EXPECT_EQ(client.get("/info").json()["java.specification.version"], "17");
  EXPECT_EQ(client.get("/rootJars").json(), (Json{{shared, "./" + shared + ".jar"}, {plugin, "./" + plugin + ".jar"}}));
  EXPECT_EQ(client.get("/plugins").body, "{}");

  expect_text(client.get("/loadFromRoot?jarName=" + plugin), "jar load successfully");
  expect_text(client.get("/loadFromRoot?jarName=" + plugin + ".jar"), "jar already exists");
  const Json listed = client.get("/plugins").json()[plugin];
  EXPECT_EQ(listed["name"], plugin);
  EXPECT_EQ(listed["url"], "file:" + server.root() / (plugin + ".jar"));
  EXPECT_TRUE(listed["classLoader"].is_string());

  EXPECT_THAT(printed_by("/execute?pluginName=" + plugin, "execute successfully"),
              testing::MatchesRegex("[^\n]*BootSpiImpl\n[^\n]*BootSpiImplAAA load\n"));
  EXPECT_EQ(printed_by("/classpathLoad", ""), "BootSpiImpl\n");

  expect_text(client.get("/unload?pluginName=" + plugin), "uninstall successfully");
  EXPECT_THAT(client.get("/execute?pluginName=" + plugin), Answers(404, "execute failed\n"));
  EXPECT_EQ(client.get("/plugins").body, "{}");
}

TEST(BootPkg, FailureHasItsFirstLineThenTheCause) {
  Server server;
  start_with_probe(server);
  write_file(server.root() / "broken.jar", "not a zip");
  const auto expect_failure = [&](const std::string& target, int status, const std::string& first, const char* cause) {
    const Reply reply = server.anonymous("GET", target);
    EXPECT_THAT(reply, Answers(status, cause)) << target;
    EXPECT_THAT(reply.body, StartsWith(first + "\n")) << target;
  };
  expect_failure("/execute?pluginName=prob", 404, "execute failed", "probe");
  expect_failure("/execute", 400, "execute failed", "pluginName");
  expect_failure("/unload?pluginName=other", 404, "uninstall failed", "other");
  expect_failure("/loadFromRoot?jarName=broken", 422, "load jar failed", "zip");
  expect_failure("/loadFromRoot?jarName=", 400, "load jar failed", "jarName");
  expect_failure("/loadFromPath?jarPath=broken.jar%00x", 400, "load jar failed", "NUL");
  expect_failure("/loadFromPath?jarPath=absent.jar", 404, "load jar failed", "absent.jar");
}

TEST(BootPkg, NamesMayBeEncodedOrTypedAsTheyAre) {
  Server server;
  server.start({}, {{"LC_ALL", "C"}});
  write_file(server.root() / "插件 100%+!.jar", probe_jar());
  expect_text(server.get("/loadFromRoot?x&jarName=插件+100%%2B!"), "jar load successfully");
  expect_text(server.get("/execute?pluginName=" + url_encoded("插件 100%+!")), "execute successfully");
  EXPECT_THAT(server.get("/p/插件%20100%25+!/"), Answers(200, "GET /"));
}

TEST(BootPkg, UploadByCurlIsNamedAfterItsFileAndLeavesNoTemporary) {
  Server server;
  server.start();
  const std::string jar = write_file(server.home() / "插件 a.jar", probe_jar());
  const Command curl{{"curl", "-sS", "--noproxy", "*", "--oauth2-bearer", kToken, "-F", "note=first", "-F",
                      "multipartFile=@" + jar, "-H", "Expect: 100-continue", server.url() + "/loadFromFile"}};
  EXPECT_EQ(run(curl).out, "jar load successfully");
  EXPECT_EQ(run(curl).out, "jar already exists");
  expect_text(server.get("/execute?pluginName=" + url_encoded("插件 a")), "execute successfully");

  EXPECT_THAT(server.upload("bad.jar", "not a zip"), Answers(422, "load jar failed\n"));
  EXPECT_THAT(server.request("POST", "/loadFromFile", probe_jar()), Answers(400, "multipart/form-data"));
  const auto uploads = [&] {
    return std::ranges::count_if(
        std::filesystem::recursive_directory_iterator(server.root().path()),
        [](const auto& entry) { return entry.path().filename().string().starts_with("upload-"); });
  };
  {
    const Client client(server.port());
    client.send(http_request("PUT", "/api/v1/plugins/cut",
                             {{"Authorization", std::string("Bearer ") + kToken}, {"Content-Length", "100"}}, "PK"));
    EXPECT_TRUE(eventually([&] { return uploads() == 1; }));
  }
  EXPECT_TRUE(eventually([&] { return uploads() == 0; }));
}

}  // namespace
}  // namespace jarhost::e2e
