// `./dev frameworks`: plugins with Spring, Groovy and Kotlin inside load, serve, unload and are reclaimed.
#include <cstdlib>
#include <iostream>

#include "tests/e2e/harness/server.hpp"

namespace jarhost::e2e {
namespace {

struct Exchange {
  std::string target;
  std::string body;
  int status;
  std::string answer;  // All of the body, or a part of an error's.
};

struct Framework {
  std::string name;
  std::vector<Exchange> exchanges;
  Exchange neglect;  // Makes the plugin leave threads running when it stops.
};

void PrintTo(const Framework& framework, std::ostream* out) { *out << framework.name; }

Framework spring() {
  return {"spring",
          {{"proxies", "", 200, "true true"},
           {"order?item=tea&count=2", "", 200, "total 600"},
           {"order?item=tea&count=1", "", 200, "total 300"},
           {"order?item=cup&count=1", "", 200, "total 1080"},
           {"order?item=ale&count=1", "", 500, "we sell no ale"},
           {"books", "", 200, "1980 taken, says shop, 3 lookups, 4 audited"},
           {"ticks", "", 200, "ticked"}},
          {"neglect", "", 204, ""}};
}

Framework groovy() {
  return {"groovy",
          {{"?who=Ada", R"(def who = request.query('who').get(); "Hello, ${who.reverse()}")", 200, "Hello, adA"},
           {"", "(1..20000).findAll { it % 3 == 0 }.collect { it * 2G }.sum()", 200, "133326666"},
           {"", R"(trait Named { String greet() { "I am $name" } }
                   @groovy.transform.Canonical class Cat implements Named { String name; int lives = 9 }
                   [new Cat('Tom').greet(), new Cat('Tom') == new Cat('Tom', 9), new Cat('Kit')])",
            200, "[I am Tom, true, Cat(Kit, 9)]"},
           {"", R"(@groovy.transform.CompileStatic long fib(int n) { n < 2 ? n : fib(n - 1) + fib(n - 2) }
                   fib(25))",
            200, "75025"},
           // A change to a JDK class's metaclass, which an earlier load must not have left behind.
           {"", R"(def before = ''.respondsTo('shout').size()
                   String.metaClass.shout = { -> delegate.toUpperCase() + '!' }
                   "$before ${'hi'.shout()}")",
            200, "0 HI!"},
           {"", R"(def order = new groovy.json.JsonSlurper().parseText('{"items": [{"n": 2}, {"n": 5}]}')
                   groovy.json.JsonOutput.toJson(total: order.items*.n.sum()))",
            200, R"({"total":7})"},
           {"", R"(new groovy.text.SimpleTemplateEngine().createTemplate('<% n.times { %>$it,<% } %>').make(n: 3))",
            200, "0,1,2,"},
           {"", "['bb', 'a', 'ccc'].stream().sorted({ a, b -> b.size() <=> a.size() } as Comparator).toList()", 200,
            "[ccc, bb, a]"},
           {"", "def unfinished = (", 500, "MultipleCompilationErrorsException"},
           {"", "assert 1 + 1 == 3", 500, "2   false"}},
          {"", "Thread.start { while (true) sleep 50 }; new Timer().runAfter(3600_000) {}; 'left'", 200, "left"}};
}

Framework kotlin() {
  return {"kotlin",
          {{"squares?to=2000", "", 200, "2668667000"},
           {"primes", "", 200, "2 3 5 7 11 13 17 19 23 29"},
           {"files", "one two three four five", 200, "ONE TWO THREE FOUR FIVE"},
           {"timeout", "", 200, "null, cleaned up"},
           {"reflect", "", 200, "grams=20, to=Ada"},
           {"fail", "", 500, "no such parcel"},
           {"ticks", "", 200, "ticked true"}},
          {"neglect", "", 204, ""}};
}

class Frameworks : public testing::TestWithParam<Framework> {
 protected:
  struct Level {
    long classes;
    long threads;
    long method_area_bytes;
    long heap_bytes;
  };

  void SetUp() override {
    server_.start({"--ephemeral", "--timeout", "100s"});
    ASSERT_THAT(server_.deploy("collector", read_file(built("frameworks/collector.jar"))), Answers(201));
  }

  void exchange(const Exchange& step) {
    const Reply reply = server_.request("POST", "/p/plugin/" + step.target, step.body);
    EXPECT_THAT(reply, Answers(step.status, step.answer)) << step.target << step.body;
    if (step.status < 400) {
      EXPECT_EQ(reply.body, step.answer);
    }
  }

  void serve() {
    for (const Exchange& step : GetParam().exchanges) exchange(step);
  }

  void load_and_serve() {
    ASSERT_THAT(server_.deploy("plugin", jar_), Answers(201));
    serve();
  }

  // A change of settings starts a new instance beside the old one.
  void swap_and_serve() {
    ASSERT_THAT(server_.request("PATCH", "/api/v1/plugins/plugin/config", R"({"settings": {"a": "b"}})"), Answers(200));
    serve();
  }

  void expect_freed() {
    const Json report = server_.request("DELETE", "/api/v1/plugins/plugin?chains=true").json();
    EXPECT_EQ(report["outcome"], "freed") << report.dump(2);
    EXPECT_GT(report["classes"], 500);
  }

  Level level(int cycles) {
    const long heap_bytes = std::stol(server_.get("/p/collector/").body);
    const Json vm = server_.get("/api/v1/vm").json();
    const Level now{vm["classes"]["loaded"], vm["threads"], vm["methodAreaBytes"], heap_bytes};
    std::cout << GetParam().name << " after " << cycles << " cycles: " << now.classes << " classes, " << now.threads
              << " threads, " << now.method_area_bytes / 1024 << " KiB of method area, " << now.heap_bytes / 1024
              << " KiB of heap" << std::endl;
    return now;
  }

 private:
  Server server_;
  std::string jar_ = read_file(built("frameworks/" + GetParam().name + ".jar"));
};

TEST_P(Frameworks, ServesAndIsFreed) {
  load_and_serve();
  expect_freed();
}

TEST_P(Frameworks, IsFreedThoughItLeavesThreadsRunning) {
  load_and_serve();
  exchange(GetParam().neglect);
  expect_freed();
}

TEST_P(Frameworks, CyclesLeaveTheJvmLevel) {
  const char* given = std::getenv("JARHOST_CYCLES");
  const int half = (given == nullptr ? 20 : std::stoi(given)) / 2;
  const auto run_half = [&] {
    for (int cycle = 0; cycle < half && !HasFailure(); ++cycle) {
      load_and_serve();
      if (cycle % 5 == 1) swap_and_serve();
      if (cycle % 2 == 1) exchange(GetParam().neglect);
      expect_freed();
    }
  };
  level(0);  // Measuring loads classes of its own.
  run_half();
  const Level warm = level(half);
  run_half();
  const Level last = level(2 * half);
  // Each bound is far less than one load of the smallest plugin.
  EXPECT_LE(last.classes, warm.classes + 100);
  EXPECT_LE(last.threads, warm.threads + 2);
  EXPECT_LE(last.method_area_bytes, warm.method_area_bytes + 1'000'000);
  EXPECT_LE(last.heap_bytes, warm.heap_bytes + 500'000);
}

INSTANTIATE_TEST_SUITE_P(, Frameworks, testing::Values(spring(), groovy(), kotlin()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace jarhost::e2e
