#include <set>

#include "http/route.hpp"
#include "tests/e2e/interfaces/probe.hpp"

namespace jarhost::e2e {
namespace {

// Holds replies against the OpenAPI document that the host serves.
class Description {
 public:
  explicit Description(const Server& server) : server_(server), document_(server.get("/openapi.json").json()) {}

  // Makes the request, with "probe" for the name in the path.
  Json check(const std::string& method, const std::string& path, int status, const std::string& body = "",
             const std::string& query = "") const {
    std::string target = path;
    if (const std::size_t name = target.find("{name}"); name != std::string::npos) target.replace(name, 6, "probe");
    std::string verb = method;
    for (char& c : verb) c = static_cast<char>(std::toupper(c));
    const Reply reply = server_.request(verb, target + query, body);
    EXPECT_THAT(reply, Answers(status)) << verb << ' ' << path;
    const Json& responses = document_.at("paths").at(path).at(method).at("responses");
    const Json& response = resolved(responses.at(status < 400 ? std::to_string(status) : "default"));
    conform(reply.json(), response.at("content").at(reply.header("content-type")).at("schema"), path);
    return reply.json();
  }

 private:
  [[nodiscard]] const Json& resolved(const Json& node) const {
    return node.contains("$ref") ? document_.at(Json::json_pointer(node["$ref"].get<std::string>().substr(1))) : node;
  }

  void conform(const Json& value, const Json& reference, const std::string& place) const {
    const Json& schema = resolved(reference);
    const Json& types = schema.at("type");  // Iterating a string gives that string.
    const auto allows = [&](const char* type) { return std::count(types.begin(), types.end(), type) != 0; };
    EXPECT_TRUE(allows(value.type_name()) || (value.is_number_integer() && allows("integer")))
        << place << ": " << value;
    if (schema.contains("enum")) {
      EXPECT_EQ(std::count(schema["enum"].begin(), schema["enum"].end(), value), 1) << place;
    }
    for (const Json& key : schema.value("required", Json::array())) {
      EXPECT_TRUE(value.contains(key.get<std::string>())) << place << " lacks " << key;
    }
    if (!value.is_structured() || types.is_array()) return;
    for (const auto& [key, member] : value.items()) {
      const Json& member_schema = value.is_array()                ? schema.at("items")
                                  : schema.contains("properties") ? schema["properties"].at(key)
                                                                  : schema.at("additionalProperties");
      conform(member, member_schema, std::string(place).append("/").append(key));
    }
  }

  const Server& server_;
  Json document_;
};

TEST(Api, OpenApiListsExactlyTheRoutesWithTheirAccess) {
  Server server;
  const Json document = server.start().get("/openapi.json").json();
  std::set<std::string> described;
  for (const auto& [path, item] : document.at("paths").items()) {
    for (const auto& [method, operation] : item.items()) {
      if (method == "parameters" || method == "description") continue;
      // No scheme is open, one is the token, and two make it optional.
      const std::size_t schemes = operation.value("security", document.at("security")).size();
      described.insert(std::string(method).append(" ").append(path).append(" ").append(std::to_string(schemes)));
    }
  }
  std::set<std::string> served;
  for (const http::Route& route : http::routes()) {
    const char* schemes = route.access == http::Access::Open ? " 0" : route.access == http::Access::Token ? " 1" : " 2";
    for (std::string method : {"GET", "POST", "PUT", "PATCH", "DELETE"}) {
      if (route.method != method && route.method != "*") continue;
      for (char& c : method) c = static_cast<char>(std::tolower(c));
      served.insert(method.append(" ").append(route.path).append(schemes));
    }
  }
  EXPECT_THAT(described, testing::ContainerEq(served));
}

TEST(Api, LifeOfAPluginFollowsTheDescription) {
  Server server;
  const Description api(server.start());
  const std::string plugin = "/api/v1/plugins/{name}";
  EXPECT_EQ(api.check("get", plugin, 404)["title"], "Not Found");
  EXPECT_THAT(api.check("put", plugin, 422, "not a zip")["detail"].get<std::string>(), HasSubstr("zip"));
  EXPECT_EQ(api.check("put", plugin, 201, probe_jar())["handler"], "probe.Probe");
  api.check("post", plugin + "/rollback", 409);
  api.check("patch", plugin + "/config", 200, R"({"settings": {"a": "1", "b": {"value": "2", "secret": true}}})");
  api.check("get", plugin + "/config", 200);

  const Json swapped = api.check("put", plugin, 200, read_file(built("plugins/html-cleaner.jar")));
  EXPECT_EQ(swapped["version"]["number"], 2);
  EXPECT_EQ(server.request("POST", "/p/probe/text", "<b>bold</b>").body, "bold");
  EXPECT_EQ(api.check("post", plugin + "/rollback", 200)["version"]["sha256"], swapped["history"][0]["sha256"]);
  EXPECT_THAT(server.get("/p/probe/print?v=hello"), Answers(200, "printed"));

  EXPECT_EQ(api.check("get", "/api/v1/plugins", 200).at(0)["calls"]["total"], 2);
  EXPECT_EQ(api.check("get", plugin + "/logs", 200).back()["text"], "hello");
  EXPECT_EQ(api.check("get", "/plugins", 200).size(), 1);
  const Json vm = api.check("get", "/api/v1/vm", 200);
  EXPECT_EQ(vm["jvm"]["builtin"], jvm_under_test() == "builtin");
  EXPECT_GT(vm["methodAreaBytes"], 0);
  EXPECT_THAT(vm["loaders"].dump(), HasSubstr(R"("plugin":"probe")"));

  const Json report = api.check("delete", plugin, 200);
  EXPECT_EQ(report["outcome"], "freed");
  EXPECT_EQ(api.check("get", "/api/v1/unloads", 200).at(0)["id"], report["id"]);
  api.check("get", "/api/v1/unloads", 400, "", "?chains=perhaps");
  EXPECT_EQ(server.get("/api/v1/nowhere").header("content-type"), "application/problem+json");
}

TEST(Api, ConfigurationIsPatchedLiveAndSecretsAreNeverShown) {
  Server server;
  start_with_probe(server);
  const auto patch = [&](const std::string& body) {
    return server.request("PATCH", "/api/v1/plugins/probe/config", body);
  };
  const Reply first = patch(R"({"settings": {"a": 1, "b": "x", "key": {"value": "hunter2", "secret": true}},
                                "limits": {"threads": 7, "timeoutMs": 90000}})");
  EXPECT_EQ(first.json()["settings"], Json::parse(R"({"a": "1", "b": "x", "key": {"secret": true}})"));
  EXPECT_EQ(patch(first.body).body, first.body) << "what is shown can be sent back";
  EXPECT_EQ(server.get("/p/probe/setting?v=key").body, "hunter2");

  const Json second = patch(R"({"settings": {"b": null}, "limits": {"timeoutMs": null}})").json();
  EXPECT_FALSE(second["settings"].contains("b"));
  EXPECT_EQ(second["limits"], Json::parse(R"({"threads": 7, "timeoutMs": null, "memoryBytes": null})"));

  EXPECT_THAT(patch(R"({"settings": {"refuse": "it", "a": "2"}})"), Answers(500, "the probe refuses"));
  EXPECT_THAT(patch(R"({"settings": {"key": "hunter2)"), AllOf(Answers(400, "not JSON"), Not(Answers(400, "hunter2"))));
  EXPECT_THAT(patch(R"({"a": "2"})"), Answers(400, "settings"));
  EXPECT_THAT(patch(R"({"settings": {"a": [2]}})"), Answers(400, "must be text"));
  EXPECT_THAT(patch(R"({"settings": {"a": {"value": "2", "secrt": true}}})"), Answers(400, "secret"));
  EXPECT_THAT(patch(R"({"limits": {"threads": -1}})"), Answers(400, "threads"));
  EXPECT_THAT(patch(R"({"limits": {"timeout": 5}})"), Answers(400, "timeoutMs"));
  EXPECT_THAT(patch(std::string(1'000'000, '[')), Answers(400, "nested"));
  EXPECT_EQ(server.get("/api/v1/plugins/probe/config").json(), second);
  for (const char* target : {"/api/v1/plugins", "/plugins", "/api/v1/logs", "/metrics"}) {
    EXPECT_THAT(server.get(target).body, Not(HasSubstr("hunter2"))) << target;
  }
}

TEST(Api, LogsCanBePagedAndFollowed) {
  Server server;
  start_with_probe(server);
  ASSERT_EQ(server.deploy("other", probe_jar()).status, 201);
  const auto print = [&](const std::string& plugin, const std::string& text) {
    ASSERT_THAT(server.get("/p/" + plugin + "/print?v=" + url_encoded(text)), Answers(200));
  };
  for (const char* text : {"one", "two", "three"}) print("probe", text);
  const Json last_two = server.get("/api/v1/plugins/probe/logs?limit=2").json();
  EXPECT_EQ(last_two.at(0)["text"], "two");
  EXPECT_THAT(server.get("/api/v1/logs?format=text&after=" + last_two[0]["sequence"].dump()).body,
              testing::MatchesRegex("[-0-9T:.]+Z info  \\[probe\\] three\n"));
  EXPECT_THAT(server.get("/api/v1/plugins/nobody/logs"), Answers(404));
  EXPECT_THAT(server.get("/api/v1/logs?limit=many"), Answers(400, "limit"));

  Client follower(server.port());
  follower.send(http_request("GET", "/api/v1/plugins/probe/logs?follow&limit=0",
                             {{"Authorization", std::string("Bearer ") + kToken}}));
  EXPECT_EQ(follower.receive_head().header("content-type"), "application/x-ndjson");
  print("other", "not followed");
  print("probe", "four");
  EXPECT_EQ(Json::parse(follower.receive_through("\n"))["text"], "four");
  EXPECT_EQ(server.stop(), 0);
  EXPECT_THAT(server.output(), Not(HasSubstr("unanswered")));
}

TEST(Api, MetricsCountCallsAndPassPromtool) {
  Server server;
  start_with_probe(server);
  ASSERT_EQ(server.deploy("a \"quoted\" 插件", probe_jar()).status, 201);
  for (const char* target : {"/p/probe/", "/execute?pluginName=probe", "/p/probe/throw"})
    static_cast<void>(server.get(target));
  const std::string metrics = server.anonymous("GET", "/metrics").body;
  for (const char* line :
       {"jarhost_plugins 2\n", "jarhost_plugin_calls_total{plugin=\"probe\"} 3\n",
        "jarhost_plugin_errors_total{plugin=\"probe\"} 1\n",
        "jarhost_plugin_call_duration_seconds_bucket{plugin=\"probe\",le=\"+Inf\"} 3\n",
        "jarhost_plugin_up{plugin=\"a \\\"quoted\\\" 插件\"} 1\n", "\njarhost_vm_collections_total{",
        "\njarhost_vm_memory_used_bytes{", "\njarhost_vm_classes ", "\nprocess_cpu_seconds_total "}) {
    EXPECT_THAT(metrics, HasSubstr(line));
  }
  EXPECT_THAT(run({{"promtool", "check", "metrics"}, {}, metrics}), Exits(0));
}

}  // namespace
}  // namespace jarhost::e2e
