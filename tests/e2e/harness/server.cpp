#include "tests/e2e/harness/server.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <iostream>

namespace jarhost::e2e {
namespace {

// A server may be killed, or meet its fault after the last request, so its exit code would not tell.
void expect_no_sanitizer_report(const Process* server) {
  if (server == nullptr) return;
  const std::string errors = server->err();
  for (const std::string_view sign : {"Sanitizer: ", ": runtime error: "}) {
    EXPECT_EQ(errors.find(sign), std::string::npos) << errors;
  }
}

}  // namespace

std::string jvm_under_test() {
  const char* choice = std::getenv("JARHOST_TEST_JVM");
  return choice != nullptr ? choice : "system";
}

testing::Matcher<const Reply&> Answers(int status, const std::string& part) {
  return AllOf(testing::Field("status", &Reply::status, status), testing::Field("body", &Reply::body, HasSubstr(part)));
}

Server::~Server() {
  expect_no_sanitizer_report(process_.get());
  if (!process_ || (!testing::Test::HasFailure() && std::uncaught_exceptions() == 0)) return;
  const std::string text = output();
  std::cerr << "---- the server's output ----\n"
            << text.substr(text.size() - std::min<std::size_t>(text.size(), 20'000));
}

Command Server::command(const Arguments& arguments, const Environment& environment) const {
  Command command{{built("bin/jarhost")}, environment};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  command.environment.insert({{"HOME", home_.path()},
                              {"TMPDIR", home_.path()},
                              {"XDG_STATE_HOME", ""},
                              {"XDG_CACHE_HOME", built("test-cache")},
                              {"JAVA_HOME", in_jdk()},
                              {"JARHOST_TOKEN", kToken},
                              {"JARHOST_URL", url()}});
  command.folder = root_.path();
  return command;
}

void Server::launch(const Arguments& arguments, const Environment& environment) {
  Command serve = command(arguments, environment);
  serve.arguments.insert(serve.arguments.begin() + 1, "serve");
  serve.environment.insert({{"JARHOST_PORT", "0"}, {"JARHOST_JVM", jvm_under_test()}});
  expect_no_sanitizer_report(process_.get());
  process_.reset();
  process_ = std::make_unique<Process>(serve);
}

void Server::wait_until_listening() {
  if (!wait_for_output("  token ")) throw std::runtime_error("the server did not start");
  port_ = port_after("  url ");
}

Server& Server::start(const Arguments& arguments, const Environment& environment) {
  launch(arguments, environment);
  wait_until_listening();
  if (!eventually([this] { return get("/readyz").status == 200; })) throw std::runtime_error("the server is not ready");
  return *this;
}

int Server::stop() {
  process_->signal(SIGTERM);
  return process_->wait();
}

void Server::kill() {
  process_->signal(SIGKILL);
  process_->wait();
}

int Server::port_after(std::string_view label) const {
  const std::string banner = process_->out();
  return std::stoi(banner.substr(banner.rfind(':', banner.find('\n', banner.find(label))) + 1));
}

bool Server::wait_for_output(std::string_view part) const {
  const auto seen = [&] { return output().find(part) != std::string::npos; };
  return eventually([&] { return seen() || !process_->running(); }) && seen();
}

Reply Server::anonymous(std::string_view method, std::string_view target, const Headers& headers,
                        std::string_view body) const {
  return Client(port_).request(method, target, headers, body);
}

Reply Server::request(std::string_view method, std::string_view target, std::string_view body, Headers headers) const {
  headers.emplace("Authorization", std::string("Bearer ") + kToken);
  return anonymous(method, target, headers, body);
}

Reply Server::deploy(std::string_view name, std::string_view jar_bytes) const {
  return request("PUT", "/api/v1/plugins/" + url_encoded(name), jar_bytes);
}

Reply Server::upload(std::string_view file_name, std::string_view jar_bytes) const {
  std::string form = "--cut\r\nContent-Disposition: form-data; name=\"multipartFile\"; filename=\"";
  form.append(file_name).append("\"\r\n\r\n").append(jar_bytes).append("\r\n--cut--\r\n");
  return request("POST", "/loadFromFile", form, {{"Content-Type", "multipart/form-data; boundary=cut"}});
}

}  // namespace jarhost::e2e
