#include <sys/stat.h>

#include <regex>

#include "http/route.hpp"
#include "tests/e2e/interfaces/probe.hpp"

namespace jarhost::e2e {
namespace {

Reply ask_route(Client&& client, const http::Route& route, const Headers& headers = {}) {
  const std::string target = std::regex_replace(std::string(route.path), std::regex(R"(\{\w+\})"), "style.css");
  return client.request(route.method == "*" ? "GET" : route.method, target, headers);
}

bool is_probe(const http::Route& route) { return route.path == "/healthz" || route.path == "/readyz"; }
bool is_static(const http::Route& route) { return route.path == "/" || route.path.starts_with("/console/"); }

TEST(Access, SendingCodeAndTheApiAlwaysNeedTheToken) {
  Server server;
  server.start();
  const std::string token = kToken;
  for (const http::Route& route : http::routes()) {
    SCOPED_TRACE(route.path);
    const Reply reply = ask_route(Client(server.port()), route);
    if (route.path != "/loadFromFile" && !route.path.starts_with("/api/v1")) {
      EXPECT_THAT(reply.status, Not(testing::AnyOf(401, 403)));
      continue;
    }
    EXPECT_THAT(reply, Answers(401, "jarhost token"));
    EXPECT_THAT(reply.header("www-authenticate"), StartsWith("Bearer"));
    for (const std::string& wrong : {"Bearer " + token + "x", "Bearer " + token.substr(1), "Basic " + token, token,
                                     "Bearer X" + token.substr(1), std::string("Bearer")}) {
      EXPECT_THAT(ask_route(Client(server.port()), route, {{"Authorization", wrong}}), Answers(401, "wrong"));
    }
    EXPECT_NE(ask_route(Client(server.port()), route, {{"authorization", "bearer " + token}}).status, 401);
  }
}

TEST(Access, BeyondLoopbackOnlyProbesAndStaticFilesAreOpen) {
  Server server;
  server.start({"--bind", "0.0.0.0"}, {{"JARHOST_TOKEN", ""}});  // With a random token, as others can reach it.
  for (const http::Route& route : http::routes()) {
    EXPECT_EQ(ask_route(Client(server.port()), route).status, is_probe(route) || is_static(route) ? 200 : 401)
        << route.path;
  }
  const std::string token = read_file(server.home() / ".local/state/jarhost/token").substr(0, 48);
  EXPECT_THAT(server.anonymous("GET", "/lite", {{"Authorization", "Bearer " + token}, {"Host", "a.example"}}),
              Answers(200));
}

TEST(Access, PublicListenerServesOnlyHandlersAndProbes) {
  Server server;
  start_with_probe(server, {"--public", "127.0.0.1:0"});
  for (const http::Route& route : http::routes()) {
    const Reply reply =
        ask_route(Client(server.public_port()), route, {{"Authorization", std::string("Bearer ") + kToken}});
    EXPECT_EQ(reply.status, is_probe(route) ? 200 : 404) << route.path;
  }
  Client client(server.public_port());
  const Reply page =
      client.get("/p/probe/page?v=hi",
                 {{"Host", "a.example"}, {"X-Forwarded-For", "192.0.2.1"}, {"Sec-Fetch-Site", "cross-site"}});
  EXPECT_THAT(page, Answers(200, "hi"));
  EXPECT_EQ(page.header("content-security-policy"), "");
  EXPECT_THAT(client.get("/p/prob/").body, Not(HasSubstr("probe")));
  EXPECT_THAT(client.get("/p/probe/throw?v=internals"), AllOf(Answers(500), Not(Answers(500, "internals"))));
  EXPECT_TRUE(server.wait_for_output("IllegalStateException: internals"));
}

TEST(Access, WithoutTheTokenOnlyLocalClientsPass) {
  Server server;
  start_with_probe(server);
  const Headers::value_type refused[]{
      {"Sec-Fetch-Site", "cross-site"},       {"Sec-Fetch-Site", "same-site"},
      {"Origin", "http://a.example"},         {"Origin", "http://localhost:1"},
      {"Origin", "http://localhost.example"}, {"Origin", "null"},
      {"Referer", "http://a.example/"},       {"Host", "a.example:8080"},
      {"Host", "127.0.0.1.example"},          {"Host", "notlocalhost"},
      {"Forwarded", "for=192.0.2.1"},         {"X-Forwarded-For", "192.0.2.1"},
  };
  for (const auto& header : refused) {
    SCOPED_TRACE(header.first + ": " + header.second);
    for (const char* target : {"/unload?pluginName=probe", "/p/probe/", "/info", "/metrics"}) {
      EXPECT_THAT(server.anonymous("GET", target, {header}),
                  AllOf(Answers(403, header.first), Answers(403, "jarhost token")));
    }
    EXPECT_THAT(server.request("GET", "/p/probe/", "", {header}), Answers(200));
    EXPECT_THAT(server.anonymous("GET", "/healthz", {header}), Answers(200));
  }
  const Headers::value_type passed[]{
      {"Sec-Fetch-Site", "none"},     {"Sec-Fetch-Site", "same-origin"},
      {"Origin", "http://localhost"}, {"Host", "LOCALHOST:1"},
      {"Host", "[::1]:8080"},         {"Host", "127.0.0.2"},
      {"Host", "app.localhost"},
  };
  for (const auto& header : passed)
    EXPECT_THAT(server.anonymous("GET", "/p/probe/", {header}), Answers(200)) << header.second;
}

TEST(Access, LinkFromAnotherSiteAsksAndPrefetchChangesNothing) {
  Server server;
  start_with_probe(server);
  const Reply page = server.anonymous("GET", "/unload?pluginName=probe&x=\"><script>",
                                      {{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Mode", "navigate"}});
  EXPECT_THAT(page, Answers(403, "<button"));
  EXPECT_THAT(page.body, Not(HasSubstr("<script>")));
  EXPECT_EQ(page.header("x-frame-options"), "DENY");
  EXPECT_THAT(page.header("content-security-policy"), HasSubstr("frame-ancestors 'none'"));

  const Headers prefetch{{"Sec-Fetch-Site", "none"}, {"Sec-Purpose", "prefetch;prerender"}};
  EXPECT_THAT(server.anonymous("GET", "/unload?pluginName=probe", prefetch), Answers(403, "prefetch"));
  EXPECT_THAT(server.anonymous("GET", "/execute?pluginName=probe", prefetch), Answers(403, "prefetch"));
  EXPECT_THAT(server.anonymous("GET", "/plugins", prefetch), Answers(200, "probe"));
  EXPECT_THAT(server.output(), Not(HasSubstr("the probe was")));
}

TEST(Access, PathsOutsideTheRootAndOperatorsPropertiesNeedTheToken) {
  Server server;
  server.start({"-J-Ddb.password=hunter2"});
  const std::string outside = write_file(server.home() / "outside.jar", probe_jar());
  std::filesystem::create_symlink(outside, server.root() / "link.jar");
  const std::string upwards = std::filesystem::relative(outside, server.root().path());
  for (const std::string& path : {outside, upwards, std::string("link.jar")}) {
    EXPECT_THAT(server.anonymous("GET", "/loadFromPath?jarPath=" + path),
                AllOf(Answers(403, "root"), Answers(403, "token")));
  }
  EXPECT_THAT(server.get("/loadFromPath?jarPath=" + outside), Answers(200, "jar load successfully"));
  write_file(server.root() / "sub/inside.jar", probe_jar());
  EXPECT_THAT(server.anonymous("GET", "/loadFromPath?jarPath=sub/inside.jar"), Answers(200, "jar load successfully"));

  const Reply info = server.anonymous("GET", "/info");
  EXPECT_THAT(info.body, Not(HasSubstr("hunter2")));
  EXPECT_EQ(info.json()["db.password"], "******");
  EXPECT_EQ(server.get("/info").json()["db.password"], "hunter2");
}

TEST(Access, PluginsAreNotHandedTheToken) {
  Server server;
  start_with_probe(server);
  EXPECT_EQ(server.get("/p/probe/header?v=authorization").body, "(none)");
  EXPECT_EQ(server.anonymous("GET", "/p/probe/header?v=authorization", {{"Authorization", "Bearer own"}}).body,
            "Bearer own");
  EXPECT_EQ(server.get("/p/probe/variable?v=JARHOST_TOKEN").body, "null");
  EXPECT_THAT(server.output(), Not(HasSubstr(kToken)));
}

TEST(Access, TokenIsMadeOnceAndKeptPrivateWhereTheCliFindsIt) {
  const Environment no_token{{"JARHOST_TOKEN", ""}};
  Server server;
  server.start({"--ephemeral"}, no_token);
  const std::string file = server.home() / ".local/state/jarhost/token";
  EXPECT_THAT(server.output(), HasSubstr(file));
  struct stat status {};
  ASSERT_EQ(stat(file.c_str(), &status), 0);
  EXPECT_EQ(status.st_mode & 0777, 0600);
  const std::string token = read_file(file).substr(0, 48);
  EXPECT_EQ(run(server.command({"token"}, no_token)).out, token + "\n" + server.url() + "/#token=" + token + "\n");
  EXPECT_THAT(server.cli({"ls"}), Exits(4, "", "token"));

  server.stop();
  server.start({"--ephemeral"}, no_token);
  write_file(file, "\xEF\xBB\xBF" + token + "\r\n");
  EXPECT_THAT(run(server.command({"ls"}, no_token)), Exits(0));
  write_file(file, "\n");
  EXPECT_THAT(run(server.command({"serve", "--port", "0"}, no_token)), Exits(1, "", file));
}

TEST(Access, EachChangeLeavesOneAuditLine) {
  Server server;
  start_with_probe(server);
  ASSERT_THAT(server.cli({"config", "probe", "--secret", "key=hunter2"}), Exits(0));
  ASSERT_THAT(server.anonymous("DELETE", "/api/v1/plugins/x%0Aforged"), Answers(401));
  ASSERT_THAT(server.get("/execute?pluginName=probe"), Answers(200));
  ASSERT_THAT(server.anonymous("GET", "/unload?pluginName=probe"), Answers(200));

  std::vector<std::string> lines;
  std::istringstream log(server.output());
  for (std::string line; std::getline(log, line);) {
    if (line.find("audit:") != std::string::npos) lines.push_back(line);
  }
  EXPECT_THAT(lines,
              testing::ElementsAre(
                  HasSubstr(R"(PUT /api/v1/plugins/{name} plugin="probe" client=127.0.0.1 token=true status=201)"),
                  HasSubstr(R"(PATCH /api/v1/plugins/{name}/config plugin="probe")"),
                  HasSubstr(R"(plugin="x\nforged" client=127.0.0.1 token=false status=401)"),
                  HasSubstr(R"(GET /unload plugin="probe" client=127.0.0.1 token=false status=200)")));
  EXPECT_THAT(server.output(), Not(HasSubstr("hunter2")));
}

}  // namespace
}  // namespace jarhost::e2e
