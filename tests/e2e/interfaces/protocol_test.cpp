#include <list>
#include <thread>

#include "tests/e2e/interfaces/probe.hpp"

namespace jarhost::e2e {
namespace {

TEST(Http, AnswersPipelinedAndFragmentedRequestsInOrder) {
  Server server;
  start_with_probe(server);
  Client client(server.port());
  std::string batch;
  for (int i = 0; i < 500; ++i) batch += http_request("POST", "/p/probe/echo", {}, std::to_string(i));
  client.send(batch);
  for (int i = 0; i < 500; ++i) ASSERT_EQ(client.receive().body, std::to_string(i));

  for (const char byte : http_request("PUT", "/p/probe/a%20b/c?x=%20", {{"Accept", "*/*"}}, "body")) {
    client.send({&byte, 1});
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  EXPECT_EQ(client.receive().body, "PUT /a b/c x=%20");
  EXPECT_THAT(client.get("/p/probe"), Answers(200, "GET / "));
  EXPECT_THAT(client.get("http://localhost/lite"), Answers(200, "lite is running"));
  EXPECT_NE(client.get("http://localhost?next=/lite").body, "lite is running");
}

TEST(Http, KeepsTheConnectionAsTheClientAsks) {
  Server server;
  server.start();
  Client old(server.port());
  old.send("GET /lite HTTP/1.0\r\nConnection: keep-alive\r\n\r\n");
  EXPECT_EQ(old.receive().header("connection"), "keep-alive");
  old.send("GET /lite HTTP/1.0\r\n\r\n");
  EXPECT_THAT(old.receive_rest(), testing::EndsWith("\r\n\r\nlite is running"));

  Client client(server.port());
  EXPECT_THAT(client.get("/nowhere"), Answers(404, "/nowhere"));
  EXPECT_THAT(client.get("/lite", {{"Connection", "close"}}).header("date"), testing::EndsWith(" GMT"));
  EXPECT_EQ(client.receive_rest(), "");
}

TEST(Http, TakesChunkedBodiesAndWaitsToBeToldToContinue) {
  Server server;
  start_with_probe(server);
  Client client(server.port());
  client.send(http_request("POST", "/p/probe/echo", {{"Transfer-Encoding", "chunked"}, {"Expect", "100-Continue"}}));
  EXPECT_EQ(client.receive().status, 100);
  client.send("3;note=x\r\none\r\n4\r\n two\r\n0\r\nChecksum: 1\r\n\r\n");
  EXPECT_EQ(client.receive().body, "one two");

  client.send(http_request("PUT", "/api/v1/plugins/x", {{"Content-Length", "9"}, {"Expect", "100-continue"}}));
  EXPECT_EQ(client.receive().status, 401);
  EXPECT_EQ(client.receive_rest(), "");
}

TEST(Http, TakesChunkedBodiesByteByByte) {
  Server server;
  start_with_probe(server);
  Client client(server.port());
  for (const auto& [chunks, body] : {std::pair{"0\r\n\r\n", ""}, std::pair{"1;a=b\r\nx\r\n0\r\nA: b\r\n\r\n", "x"}}) {
    client.send(http_request("POST", "/p/probe/echo", {{"Transfer-Encoding", "chunked"}}));
    for (const char byte : std::string_view(chunks)) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      client.send({&byte, 1});
    }
    const Reply reply = client.receive();
    EXPECT_EQ(reply.status, 200);
    EXPECT_EQ(reply.body, body);
  }
}

TEST(Http, SkipsEmptyLinesBetweenRequests) {
  Server server;
  start_with_probe(server);
  Client client(server.port());
  client.send(http_request("POST", "/p/probe/echo", {}, "one") + "\r\n");
  EXPECT_EQ(client.receive().body, "one");
  client.send("\r\n" + http_request("POST", "/p/probe/echo", {}, "two"));
  EXPECT_EQ(client.receive().body, "two");
}

TEST(Http, HeadHasNoBodyAndChangesNothing) {
  Server server;
  start_with_probe(server);
  Client client(server.port());
  EXPECT_EQ(client.request("HEAD", "/lite").header("content-length"), "15");
  EXPECT_EQ(client.request("HEAD", "/p/probe/zeros?v=70000").header("content-length"), "70000");
  const Reply refused = client.request("HEAD", "/unload?pluginName=probe");
  EXPECT_EQ(refused.status, 405);
  EXPECT_EQ(refused.header("allow"), "GET");
  EXPECT_EQ(client.request("POST", "/api/v1/plugins/probe").header("allow"), "GET, HEAD, PUT, DELETE");
  EXPECT_THAT(client.get("/plugins"), Answers(200, "probe"));
}

TEST(Http, PluginCannotBreakTheFraming) {
  Server server;
  start_with_probe(server);
  Client client(server.port());
  EXPECT_EQ(client.get("/p/probe/with-header?name=content-length&v=1").body, "a body");
  EXPECT_EQ(client.get("/p/probe/with-header?name=Transfer-Encoding&v=chunked").header("transfer-encoding"), "");
  EXPECT_EQ(client.get("/p/probe/with-header?name=X-A&v=1%0D%0AX-B:%202").header("x-b"), "");
  EXPECT_EQ(client.get("/p/probe/with-header?name=X-A&v=1").header("x-a"), "1");
  EXPECT_EQ(client.get("/p/probe/status?v=204").status, 204);
  EXPECT_THAT(client.get("/p/probe/status?v=299"), Answers(299, "a body"));
  EXPECT_THAT(client.get("/p/probe/throw?v=boom"), Answers(500, "IllegalStateException: boom"));
}

TEST(Http, BodiesPassWholeUpToTheLimitAndAreRefusedPastIt) {
  Server server;
  start_with_probe(server);
  const std::string body = binary_text(16 << 20);
  EXPECT_TRUE(server.anonymous("POST", "/p/probe/echo", {}, body).body == body);
  EXPECT_THAT(server.anonymous("POST", "/p/probe/echo", {}, body + "x"), Answers(413, "16 MiB"));
  EXPECT_THAT(server.anonymous("POST", "/p/probe/echo", {{"Transfer-Encoding", "chunked"}},
                               "1000000\r\n" + body + "\r\n1\r\nx\r\n0\r\n\r\n"),
              Answers(413, "16 MiB"));
  EXPECT_THAT(server.request("PUT", "/api/v1/plugins/x", "", {{"Content-Length", "536870913"}}),
              Answers(413, "512 MiB"));
}

TEST(Http, ALargeBodyHoldsNothingOfTheOneBeforeOrAfter) {
  Server server;
  start_with_probe(server);
  Client client(server.port());
  char letter = 'a';
  for (const std::size_t size : {1'000'000, 600'001, 999'999, 1'200'000, 700'000}) {
    const std::string body(size, letter++);
    client.send(http_request("POST", "/p/probe/echo", {}, body) + http_request("POST", "/p/probe/echo", {}, "next"));
    EXPECT_TRUE(client.receive().body == body) << size;
    EXPECT_EQ(client.receive().body, "next");
  }
}

TEST(Http, LargeBodiesTogetherCannotFillTheMemory) {
  Server server;
  start_with_probe(server, {"--client-timeout", "10m"});
  const std::string body(16 << 20, 'x');
  const std::string request = http_request("POST", "/p/probe/", {}, body);
  const auto large_call = [&] { return server.anonymous("POST", "/p/probe/", {}, body).status; };
  {
    std::list<Client> unfinished;
    while (unfinished.size() < 64 || large_call() != 503) {
      ASSERT_LT(unfinished.size(), 80);
      unfinished.emplace_back(server.port()).send({request.data(), request.size() - 1});
    }
    EXPECT_THAT(server.anonymous("POST", "/p/probe/echo", {}, "small"), Answers(200, "small"));
  }
  EXPECT_TRUE(eventually([&] { return large_call() == 200; }));
}

TEST(Http, MalformedRequestIsRefusedAndEndsTheConnection) {
  Server server;
  start_with_probe(server);
  const std::string post = "POST /p/probe/echo HTTP/1.1\r\nHost: localhost\r\n";
  std::string many_headers;
  for (int i = 0; i < 20'000; ++i) many_headers += "A: b\r\n";
  const std::vector<std::pair<std::string, int>> cases{
      {"hello\r\n\r\n", 400},
      {"GET /lite HTTP/1.1\r\n\r\n", 400},
      {post + "Host: other\r\n\r\n", 400},
      {post + "Content-Length: -1\r\n\r\n", 400},
      {post + "Content-Length: 1\r\nContent-Length: 2\r\n\r\nab", 400},
      {post + "Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 400},
      {post + "Transfer-Encoding: chunked\r\nContent-Length: 5\r\n\r\n0\r\n\r\n", 400},
      {post + "Transfer-Encoding: chunked\r\n\r\nzz\r\n", 400},
      {"POST /p/probe/echo HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 400},
      {post + "Transfer-Encoding: gzip\r\n\r\n" + http_request("GET", "/lite"), 501},
      {post + "Transfer-Encoding: chunked\r\n\r\n1;" + std::string(300'000, 'x'), 431},
      {"GET /" + std::string(100'000, 'x'), 431},
      {post + many_headers + "\r\n", 431},
  };
  for (const auto& [request, status] : cases) {
    Client client(server.port());
    client.send(request);
    EXPECT_EQ(client.receive().status, status) << request.substr(0, 120);
    EXPECT_EQ(client.receive_rest(), "") << request.substr(0, 120);
  }
}

TEST(Http, SlowClientsAreCutOff) {
  Server server;
  start_with_probe(server);
  server.stop();
  server.launch({"--client-timeout", "1s"});
  server.wait_until_listening();
  Client silent(server.port());
  Client in_head(server.port());
  in_head.send("GET /lite HTTP/1.1\r\nHo");
  Client in_body(server.port());
  in_body.send(http_request("POST", "/p/probe/echo", {{"Content-Length", "10"}}, "12345"));
  EXPECT_THAT(in_head.receive(), Answers(408, "too slowly"));
  EXPECT_THAT(in_body.receive(), Answers(408, "too slowly"));
  EXPECT_EQ(silent.receive_rest(), "");

  // A stop waits for this response, so it ends only because the client that does not read is dropped.
  Client not_reading(server.port());
  not_reading.send(http_request("GET", "/p/probe/zeros?v=16000000"));
  EXPECT_EQ(not_reading.receive_head().status, 200);
  EXPECT_EQ(server.stop(), 0);
  EXPECT_THAT(server.output(), Not(HasSubstr("unanswered")));
  EXPECT_LT(not_reading.receive_rest().size(), 16'000'000);
}

TEST(Http, BlockedPluginDelaysNobodyElse) {
  Server server;
  start_with_probe(server, {"--timeout", "10m"});
  ASSERT_EQ(server.deploy("other", probe_jar()).status, 201);
  const std::string gate = server.home() / "gate";
  std::list<Client> blocked;
  for (int i = 0; i < 400; ++i)
    blocked.emplace_back(server.port()).send(http_request("GET", "/p/probe/wait?v=" + gate));
  ASSERT_TRUE(server.wait_for_output("waiting: 256\n"));

  EXPECT_THAT(server.get("/p/other/"), Answers(200));
  EXPECT_THAT(server.get("/execute?pluginName=other"), Answers(200));
  EXPECT_THAT(server.get("/unload?pluginName=other"), Answers(200));
  EXPECT_LT(server.get("/api/v1/plugins/probe").json()["calls"]["inFlight"], 400) << "the rest wait without a thread";
  write_file(gate, "");
  for (Client& client : blocked) ASSERT_EQ(client.receive().body, "let through");
  EXPECT_THAT(blocked.front().get("/p/probe/"), Answers(200));
}

TEST(Http, ConcurrentClientsGetTheirOwnAnswers) {
  Server server;
  start_with_probe(server);
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int id = 0; id < 8; ++id) {
    threads.emplace_back([&server, id] {
      Client client(server.port());
      for (int i = 0; i < 300; ++i) {
        // The large ones linger, so that loops change hands all the time.
        const std::string body = std::to_string(id * 1000 + i) + std::string(i % 40 == 0 ? 2'000'000 : 0, '.');
        ASSERT_TRUE(client.request("POST", "/p/probe/echo", {}, body).body == body);
      }
    });
  }
}

TEST(Http, StuckCallIsAnsweredAtItsDeadline) {
  Server server;
  start_with_probe(server);
  ASSERT_THAT(server.request("PATCH", "/api/v1/plugins/probe/config", R"({"limits": {"timeoutMs": 3000}})"),
              Answers(200));
  EXPECT_THAT(server.get("/p/probe/stick"), Answers(504));
  EXPECT_THAT(server.get("/lite"), Answers(200));
  EXPECT_EQ(server.stop(), 0);
}

TEST(Http, SigtermFinishesCallsAndThenStopsPlugins) {
  Server server;
  start_with_probe(server, {"--timeout", "10m"});
  Client idle(server.port());
  ASSERT_EQ(idle.get("/lite").status, 200);
  Client busy(server.port());
  busy.send(http_request("GET", "/p/probe/wait?v=" + server.home() / "gate"));
  ASSERT_TRUE(server.wait_for_output("waiting: 1"));

  server.process().signal(SIGTERM);
  EXPECT_EQ(idle.receive_rest(), "");
  EXPECT_THAT(server.output(), Not(HasSubstr("the probe was stopped")));
  write_file(server.home() / "gate", "");
  const Reply reply = busy.receive();
  EXPECT_EQ(reply.body, "let through");
  EXPECT_EQ(reply.header("connection"), "close");
  EXPECT_EQ(server.process().wait(), 0);
  EXPECT_THAT(server.output(), HasSubstr("the probe was stopped"));
}

TEST(Http, RequestsWaitForInstalledPluginsWhileProbesAnswer) {
  Server server;
  start_with_probe(server);
  const std::string gate = write_file(server.home() / "gate", "");
  ASSERT_THAT(server.cli({"config", "probe", "start-gate=" + gate}), Exits(0));
  server.stop();
  std::filesystem::remove(gate);
  server.launch({"--timeout", "10m"});
  server.wait_until_listening();

  Client early(server.port());
  early.send(http_request("GET", "/p/probe/"));
  EXPECT_THAT(server.anonymous("GET", "/healthz"), Answers(200, "ok"));
  EXPECT_THAT(server.anonymous("GET", "/readyz"), Answers(503));
  write_file(gate, "");
  EXPECT_THAT(early.receive(), Answers(200, "GET /"));
  EXPECT_THAT(server.anonymous("GET", "/readyz"), Answers(200, "ready"));
}

TEST(Http, ServesTlsToClientsThatTrustTheCertificate) {
  Server server;
  const std::string cert = server.home() / "cert.pem";
  const std::string key = server.home() / "key.pem";
  ASSERT_THAT(run({{"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert}}),
              Exits(0));
  EXPECT_THAT(server.cli({"serve", "--port", "0", "--tls-cert", cert, "--tls-key", cert}), Exits(1, "", "--tls-key"));
  server.launch({"--tls-cert", cert, "--tls-key", key});
  server.wait_until_listening();
  const std::string url = "https://127.0.0.1:" + std::to_string(server.port());
  EXPECT_THAT(server.output(), HasSubstr(url));

  EXPECT_THAT(server.cli({"deploy", probe_path(), "--url", url, "--cacert", cert}), Exits(0, "running"));
  const std::string body = binary_text(3'000'000);
  const Outcome echo = run({{"curl", "-sS", "--noproxy", "*", "--cacert", cert, "-H", "Origin: " + url, "--data-binary",
                             "@-", url + "/p/probe/echo", url + "/p/probe/echo"},
                            {},
                            body});
  EXPECT_TRUE(echo.out == body + body) << echo.err;
  EXPECT_THAT(server.cli({"ls", "--url", url}), Exits(1, "", "not trusted"));
  EXPECT_THAT(server.cli({"ls", "--url", "https://localhost:" + std::to_string(server.port()), "--cacert", cert}),
              Exits(1, "", "mismatch"));
  EXPECT_THAT(server.cli({"ls"}), Exits(3)) << "plain HTTP gets no answer";
}

}  // namespace
}  // namespace jarhost::e2e
