#include "tests/e2e/host/host_test.hpp"

#include <numeric>

namespace jarhost::e2e {

Arguments HostTest::with_class_path(Arguments arguments) {
  arguments.insert(arguments.end(), {"--classpath", write_file(server.home() / "shared.jar", host_library.bytes())});
  return arguments;
}

void HostTest::start(Arguments arguments, const Environment& environment) {
  server.start(with_class_path(std::move(arguments)), environment);
}

Reply HostTest::load(const std::string& name, std::string_view bytes) {
  put(name + ".jar", bytes);
  return load(name);
}

void HostTest::deploy(const std::string& name, const Jar& jar) {
  const Reply reply = server.deploy(name, jar.bytes());
  if (reply.status / 100 != 2) throw std::runtime_error("cannot deploy " + name + ": " + reply.body);
}

Reply HostTest::configure(const std::string& name, const Json& patch) {
  return server.request("PATCH", "/api/v1/plugins/" + name + "/config", patch.dump(),
                        {{"Content-Type", "application/json"}});
}

Json HostTest::unload_report(const std::string& name, bool chains) {
  return server.request("DELETE", "/api/v1/plugins/" + name + (chains ? "?chains=true" : "")).json();
}

std::string HostTest::log_of(const std::string& name) {
  return server.get("/api/v1/plugins/" + url_encoded(name) + "/logs?format=text").body;
}

Reply HostTest::call(const std::string& name, const std::string& action, const std::string& argument) {
  return server.get("/p/" + url_encoded(name) + "/" + action + "?arg=" + url_encoded(argument));
}

std::size_t HostTest::open_files() const { return files_in("/proc/" + std::to_string(server.process().pid()) + "/fd"); }

std::size_t HostTest::status_kib(std::string_view key) const {
  const std::string status = read_file("/proc/" + std::to_string(server.process().pid()) + "/status");
  return std::stoul(status.substr(status.find(key) + key.size()));
}

Traffic::Traffic(int port, const std::string& target, const std::function<bool(const Reply&)>& good, int connections)
    : failures_(connections) {
  for (std::string& failure : failures_) {
    threads_.emplace_back([this, port, target, good, &failure] {
      try {
        for (Client client(port); !done_ && failure.empty(); ++calls_) {
          const Reply reply = client.get(target);
          if (!good(reply)) failure = std::to_string(reply.status) + " " + reply.body;
          std::this_thread::sleep_for(std::chrono::microseconds(200));
        }
      } catch (const std::exception& error) {
        failure = error.what();
      }
    });
  }
}

std::string Traffic::finish() {
  done_ = true;
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
  return std::accumulate(failures_.begin(), failures_.end(), std::string());
}

std::size_t count_of(std::string_view part, std::string_view text) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

std::size_t files_in(const std::string& folder) {
  return static_cast<std::size_t>(std::distance(std::filesystem::directory_iterator(folder), {}));
}

}  // namespace jarhost::e2e
