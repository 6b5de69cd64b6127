#include "tests/e2e/interfaces/browser.hpp"

#include <unistd.h>

namespace jarhost::e2e {

Browser::Browser() : driver_({{"chromedriver", "--port=0"}, {{"HOME", profile_.path()}, {"TMPDIR", profile_.path()}}}) {
  const std::string started = "successfully on port ";
  eventually([&] { return driver_.out().find(started) != std::string::npos || !driver_.running(); });
  const std::string banner = driver_.out();
  if (banner.find(started) == std::string::npos) throw std::runtime_error("no chromedriver: " + driver_.err());
  port_ = std::stoi(banner.substr(banner.find(started) + started.size()));

  Json flags{"--headless",
             "--disable-gpu",
             "--disable-quic",
             "--disable-background-networking",
             "--no-first-run",
             "--disable-sync",
             "--no-proxy-server",
             "--disable-component-update",
             "--window-size=1280,1180",
             "--disable-dev-shm-usage",
             "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"};
  if (geteuid() == 0) flags.push_back("--no-sandbox");  // Chromium will not run as root otherwise.
  const Json wanted{{"goog:chromeOptions", {{"args", flags}}}, {"unhandledPromptBehavior", "ignore"}};
  session_ =
      "/" + command("POST", "", {{"capabilities", {{"alwaysMatch", wanted}}}}).at("sessionId").get<std::string>();
}

Json Browser::command(const std::string& method, const std::string& path, const Json& body) {
  const Reply reply =
      Client(port_).request(method, "/session" + session_ + path, {}, method == "GET" ? "" : body.dump());
  if (reply.status != 200) throw std::runtime_error(path + ": " + reply.body.substr(0, 400));
  return reply.json().at("value");
}

void Browser::open(const std::string& url) { command("POST", "/url", {{"url", url}}); }

// Tries again while the element is missing or hidden, or is replaced in between.
void Browser::on_element(const std::string& selector, const std::string& action, const Json& body) {
  std::string problem;
  const bool done = eventually([&] {
    try {
      const Json element = command("POST", "/element", {{"using", "css selector"}, {"value", selector}});
      command("POST", "/element/" + element.front().get<std::string>() + action, body);
      return true;
    } catch (const std::runtime_error& error) {
      problem = error.what();
      return false;
    }
  });
  if (!done) throw std::runtime_error(selector + ": " + problem);
}

void Browser::click(const std::string& selector) { on_element(selector, "/click"); }

void Browser::type(const std::string& selector, const std::string& text) {
  on_element(selector, "/clear");
  on_element(selector, "/value", {{"text", text}});
}

void Browser::accept_dialog() { command("POST", "/alert/accept"); }

Json Browser::evaluate(const std::string& script, const Json& arguments) {
  return command("POST", "/execute/sync", {{"script", script}, {"args", arguments}});
}

std::string Browser::await_text(const std::string& selector, const std::string& part) {
  std::string shown;
  eventually([&] {
    shown = evaluate(
        "const node = document.querySelector(arguments[0]); return node?.checkVisibility() ? node.innerText : ''",
        Json::array({selector}));
    return shown.find(part) != std::string::npos;
  });
  return shown;
}

}  // namespace jarhost::e2e
