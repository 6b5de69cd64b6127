#pragma once

#include <string>

#include "tests/e2e/harness/client.hpp"
#include "tests/e2e/harness/process.hpp"

namespace jarhost::e2e {

// Headless Chromium, driven by WebDriver. Elements are named by CSS selector, and waited for.
class Browser {
 public:
  Browser();

  void open(const std::string& url);
  void click(const std::string& selector);
  // Replaces a field's text.
  void type(const std::string& selector, const std::string& text);
  void accept_dialog();
  // Runs a function's body in the page.
  Json evaluate(const std::string& script, const Json& arguments = Json::array());
  // Waits for the element to be visible and to show that text; returns what it shows in the end.
  std::string await_text(const std::string& selector, const std::string& part);
  Json command(const std::string& method, const std::string& path, const Json& body = Json::object());

 private:
  void on_element(const std::string& selector, const std::string& action, const Json& body = Json::object());

  TempDir profile_;
  Process driver_;
  int port_ = 0;
  std::string session_;
};

}  // namespace jarhost::e2e
