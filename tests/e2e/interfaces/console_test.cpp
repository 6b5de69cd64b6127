#include "tests/e2e/interfaces/browser.hpp"
#include "tests/e2e/interfaces/probe.hpp"

namespace jarhost::e2e {
namespace {

#define ASSERT_SHOWS(selector, text) ASSERT_THAT(browser.await_text(selector, text), HasSubstr(text))

void drop_jar(Browser& browser, const std::string& name, const std::string& bytes) {
  browser.evaluate(R"(const dataTransfer = new DataTransfer();
                      dataTransfer.items.add(new File([new Uint8Array(arguments[1])], arguments[0]));
                      document.querySelector('main.panels').dispatchEvent(new DragEvent('drop', {dataTransfer, bubbles: true})))",
                   {name, std::vector<unsigned char>(bytes.begin(), bytes.end())});
}

TEST(Console, TakesAPluginFromDropToUnload) {
  Server server;
  server.start();
  Browser browser;
  browser.open(server.url());
  browser.type("#token", "wrong");
  browser.click("#sign-in button");
  ASSERT_SHOWS("#sign-in-problem", "did not accept");
  browser.open(server.url() + "/#token=" + kToken);
  ASSERT_SHOWS("#no-plugins", "Drop a jar");
  EXPECT_EQ(browser.evaluate("return location.href"), server.url() + "/");

  drop_jar(browser, "broken.jar", "not a zip");
  ASSERT_SHOWS("#notice.bad", "broken.jar: ");
  const std::string name = "<img src=x onerror=alert(1)>";
  const std::string handler = "/p/" + url_encoded(name);
  drop_jar(browser, name + ".jar", probe_jar());
  ASSERT_SHOWS("#plugins", name);
  ASSERT_SHOWS("#loaders", name);

  browser.click("#plugins button");
  browser.click("#execute");
  ASSERT_SHOWS("#log", "the probe was executed");
  browser.type("#call-path", "/print?v=<b>loud</b>");
  browser.click("#call button");
  ASSERT_SHOWS("#call-result", "printed");
  ASSERT_SHOWS("#log", "<b>loud</b>");

  browser.click("#add-setting");
  browser.type("#settings .key", "key");
  browser.type("#settings .value", "hunter2");
  browser.click("#settings .secret");
  browser.click("#apply");
  ASSERT_TRUE(
      eventually([&] { return browser.evaluate("return !!document.querySelector('[placeholder=unchanged]')"); }));
  browser.type("#limit-threads", "12");
  browser.click("#apply");
  ASSERT_TRUE(eventually([&] { return server.get("/api/v1/plugins").json()[0]["limits"]["threads"] == 12; }));
  EXPECT_EQ(server.get(handler + "/setting?v=key").body, "hunter2");

  ASSERT_EQ(server.deploy(name, read_file(built("plugins/html-cleaner.jar"))).status, 200);
  ASSERT_SHOWS("#rollback", "Roll back to 1");
  browser.click("#rollback");
  ASSERT_SHOWS("#detail-summary", "probe.Probe");
  ASSERT_SHOWS("#unloads", "rollback");

  ASSERT_THAT(server.get(handler + "/leak"), Answers(200));
  browser.click("#unload");
  browser.accept_dialog();
  ASSERT_SHOWS("#no-plugins", "Drop a jar");
  ASSERT_SHOWS("#method-area", "┊ unload");
  ASSERT_SHOWS("#heap", "collections");
  if (browser.await_text("#unloads .report", ", unload").starts_with("pinned")) {  // The built-in JVM frees it anyway.
    browser.click("#find-chains");
    ASSERT_SHOWS("#unloads .chain", "AtomicReference");
  }
  EXPECT_EQ(browser.evaluate("return document.querySelectorAll('main img, main b').length"), 0);
  EXPECT_EQ(browser.evaluate("return performance.getEntriesByType('resource')"
                             ".filter((entry) => !entry.name.startsWith(location.origin)).length"),
            0);
}

TEST(Console, PluginPagesAndOtherSitesCannotActAsIt) {
  Server server;
  start_with_probe(server, {"--public", "127.0.0.1:0"});
  Browser browser;
  browser.open(server.url() + "/#token=" + kToken);
  ASSERT_SHOWS("#plugins", "probe");

  const std::string script = R"(<body><script>
      let token; try { token = sessionStorage.getItem('jarhost-token'); } catch (error) { token = error.name; }
      fetch('/unload?pluginName=probe', {mode: 'no-cors'}).finally(() => document.body.append(`got ${token}`));
      </script>)";
  browser.open(server.url() + "/p/probe/page?v=" + url_encoded(script));
  EXPECT_EQ(browser.await_text("body", "got "), "got SecurityError");

  const std::string link = "<a href='" + server.url() + "/unload?pluginName=probe'>a link</a>";
  browser.open("http://localhost:" + std::to_string(server.public_port()) + "/p/probe/page?v=" + url_encoded(link));
  browser.click("a");
  ASSERT_SHOWS("main", "GET /unload?pluginName=probe");
  EXPECT_THAT(server.get("/plugins"), Answers(200, "probe"));
  browser.click("button");
  ASSERT_SHOWS("body", "uninstall successfully");

  browser.open(server.url() + "/lite");
  ASSERT_SHOWS("body", "lite is running");
}

}  // namespace
}  // namespace jarhost::e2e
