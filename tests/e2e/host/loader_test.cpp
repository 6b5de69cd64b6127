// What a plugin's loader sees, and what it shows to the plugin's libraries.
#include "tests/e2e/host/host_test.hpp"

namespace jarhost::e2e {
namespace {

using Loaders = HostTest;

TEST_F(Loaders, TwoPluginsHoldDifferentVersionsOfALibrary) {
  start();
  deploy("old", Jar::probe().add_all(Jar::library('2')));
  deploy("new", Jar::probe().add_all(Jar::library('3')));
  deploy("without", Jar::probe());
  EXPECT_EQ(ask("old", "library"), "library-2");
  EXPECT_EQ(ask("new", "library"), "library-3");
  EXPECT_THAT(call("without", "library"), Answers(500, "NoClassDefFoundError"));
}

TEST_F(Loaders, TheParentComesFirstUnlessTheManifestSaysOtherwise) {
  host_library.add_all(Jar::library('1')).add("text", "host");
  start();
  Jar jar = Jar::probe().add_all(Jar::library('2')).add("text", "own").add("java/lang/Thread.class", "rubbish");
  deploy("parent", jar);
  deploy("child",
         jar.add_all(Jar::read(built("share/jarhost/jarhost-spi.jar"))).manifest("Jarhost-Class-Loading: child-first"));
  EXPECT_EQ(ask("parent", "library"), "library-1");
  EXPECT_EQ(ask("parent", "resource", "text"), "host");
  EXPECT_EQ(ask("parent", "resources", "text"), "[host, own]");
  EXPECT_EQ(ask("child", "library"), "library-2");
  EXPECT_EQ(ask("child", "resource", "text"), "own");
  EXPECT_EQ(ask("child", "resources", "text"), "[own, host]");
  for (const char* shared : {"java.lang.Thread", "jarhost.spi.Plugin", "com.demo.spi.BootSpi"}) {
    EXPECT_THAT(ask("child", "class", shared), StartsWith("own=false"));
  }
  EXPECT_THAT(ask("parent", "resource", "jarhost/spi/Plugin.class"), HasSubstr("jarhost/spi/Plugin"));
}

TEST_F(Loaders, AFolderOnTheHostsClassPathIsSeenToo) {
  for (const auto& [name, bytes] : host_library.add_all(Jar::library('5')).entries) put("classes/" + name, bytes);
  server.start({"--ephemeral", "--classpath", "classes"});
  deploy("probe", Jar::probe());
  EXPECT_EQ(ask("probe", "library"), "library-5");
  EXPECT_THAT(ask("probe", "class", "org.w3c.dom.Node"), StartsWith("own=false"));
}

TEST_F(Loaders, TheWorkingFolderIsNotOnAnEmptyClassPath) {
  put("stray", "found");
  server.start({"--ephemeral"});
  deploy("probe", Jar::probe().add_class("hostpath.Shared"));
  EXPECT_EQ(ask("probe", "resource", "stray"), "none");
}

TEST_F(Loaders, TheHostsProvidersComeFirstAndNoneTwice) {
  host_library.add_provider("cases.Hello");
  start();
  deploy("both", Jar::probe().add_provider("fixtures.Counting").add_provider("cases.Hello"));
  EXPECT_THAT(log_of("both"), Not(HasSubstr("initialised")));
  ASSERT_THAT(execute("both"), Answers(200));
  EXPECT_THAT(server.output(), HasSubstr("[both] hello\n[both] initialised\n[both] run 1"));
  EXPECT_EQ(count_of("hello", log_of("both")), 1);
  EXPECT_EQ(ask("both", "services"), "[cases.Hello, fixtures.Counting]");
}

TEST_F(Loaders, AMissingProviderOfTheHostsFailsEachCallAlike) {
  host_library.add(kBootServices, "hostpath.Missing\n");
  start();
  const auto names_it = [](const Reply& reply) {
    return reply.status == 422 && reply.body.find("hostpath.Missing") != std::string::npos;
  };
  Traffic traffic(server.port(), "/classpathLoad", names_it, 4);
  EXPECT_TRUE(eventually([&] { return traffic.calls() >= 20; }));
  EXPECT_EQ(traffic.finish(), "");
}

TEST_F(Loaders, AJarWithoutProvidersLoadsButCannotBeCalledOrDeployed) {
  start();
  EXPECT_THAT(server.deploy("library", Jar::library('1').bytes()), Answers(422, "no providers"));
  EXPECT_THAT(load("library", Jar::library('1').bytes()), Answers(200));
  EXPECT_THAT(log_of("library"), HasSubstr("has no providers"));
  EXPECT_THAT(execute("library"), Answers(422, "no provider"));
  EXPECT_THAT(call("library", "version"), Answers(422, "no handler"));
  EXPECT_THAT(execute("librery"), Answers(404, "loaded: library"));
}

TEST_F(Loaders, PackagesCarryTheManifestsDataAndSeal) {
  start();
  Jar jar = Jar::probe().add_all(Jar::library('1'));
  jar.add("lib/more.jar", Jar().add_class("fixtures.Counting").bytes());
  deploy("probe",
         jar.manifest("Implementation-Version: 4.2\n\nName: fixtures/\nSealed: true\nImplementation-Version: 7"));
  EXPECT_EQ(ask("probe", "class", "library.Library"), "own=true version=4.2 sealed=false signed=false file=true");
  EXPECT_THAT(ask("probe", "class", "fixtures.Probe"), HasSubstr("version=7 sealed=true"));
  EXPECT_THAT(call("probe", "class", "fixtures.Counting"), Answers(500, "sealing violation"));
  EXPECT_EQ(plugin("probe")["version"]["label"], "4.2");
}

TEST_F(Loaders, EachLoadHasItsOwnCopyOfAJniLibrary) {
  start();
  const Jar jar = Jar::probe().add("native/libcounter.so", read_file(COUNTER_LIBRARY));
  deploy("a", jar);
  deploy("b", jar);
  EXPECT_EQ(ask("a", "native"), "1");
  EXPECT_EQ(ask("a", "native"), "2");
  EXPECT_EQ(ask("b", "native"), "1");
  EXPECT_EQ(unload_report("a")["outcome"], "freed");
  deploy("a", jar);
  EXPECT_EQ(ask("a", "native"), "1");
}

TEST_F(Loaders, TheVmReportShowsTheLoaderTree) {
  start();
  deploy("probe", Jar::probe());
  const Json vm = server.get("/api/v1/vm").json();
  const Json& loaders = vm["loaders"];
  const auto own = std::ranges::find_if(loaders, [](const Json& loader) { return loader["name"] == "probe"; });
  ASSERT_NE(own, loaders.end());
  EXPECT_GE((*own)["classes"], 1);
  EXPECT_EQ(loaders[(*own)["parent"].get<int>()]["name"], "app");
  EXPECT_GT(vm["methodAreaBytes"], 0);
  EXPECT_FALSE(vm["spaces"].empty());
  EXPECT_FALSE(vm["collectors"].empty());
}

TEST_F(Loaders, TheExampleHandlerCleansHtmlWithItsOwnJsoup) {
  start();
  ASSERT_THAT(server.deploy("clean", read_file(built("plugins/html-cleaner.jar"))), Answers(201));
  const std::string page = "<b onclick='steal()'>Hi</b><script>steal()</script>";
  EXPECT_EQ(server.request("POST", "/p/clean/", page).body, "<b>Hi</b>");
  ASSERT_THAT(configure("clean", {{"settings", {{"allow", "none"}}}}), Answers(200));
  EXPECT_EQ(server.request("POST", "/p/clean", page).body, "Hi");
  EXPECT_EQ(unload_report("clean")["outcome"], "freed");
}

}  // namespace
}  // namespace jarhost::e2e
