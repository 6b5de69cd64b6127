#include "tests/bench/contenders.hpp"

#include <fmt/core.h>

#include "tests/bench/running_host.hpp"

namespace jarhost::bench {
namespace {

Contender jarhost_with(std::string name, e2e::Arguments options) {
  options.insert(options.begin(), "serve");
  return {std::move(name), Kind::Ours, e2e::built("bin/jarhost"), std::move(options), {"--port"}};
}

Contender peer(std::string name, Kind kind, const std::string& class_path, e2e::Arguments main) {
  e2e::Arguments options{"-cp", class_path, "-XX:-UsePerfData", "-Djava.net.preferIPv4Stack=true",
                         // Plugins.java says why.
                         "-XX:CompileCommand=dontinline,peers.Plugins::*",
                         // Netty would otherwise search network interfaces and management beans for its ids.
                         "-Dio.netty.processId=1", "-Dio.netty.machineId=02:00:00:00:00:01",
                         // Its buffer pools then begin at 1 MB, not 16.
                         "-Dio.netty.allocator.maxOrder=7"};
  return {std::move(name), kind, e2e::in_jdk("bin/java"), std::move(options), std::move(main)};
}

std::vector<Contender> find_contenders() {
  std::vector<Contender> all{
      jarhost_with("ephemeral", {"--ephemeral"}),
      jarhost_with("durable", {}),
      jarhost_with("stock-jvm", {"--jvm", "system", "--ephemeral"}),
      peer("netty-pool", Kind::PooledPeer, JARHOST_NETTY_CLASSPATH, {"peers.NettyHost", "nio", "pool"}),
      peer("netty-loop", Kind::LoopPeer, JARHOST_NETTY_CLASSPATH, {"peers.NettyHost", "nio", "loop"}),
      peer("tomcat", Kind::PooledPeer, JARHOST_TOMCAT_CLASSPATH, {"peers.TomcatHost"}),
  };
  const auto add_if_fetched = [&](const char* file, Contender contender) {
    if (std::filesystem::exists(e2e::built(file))) {
      all.push_back(std::move(contender));
    } else {
      fmt::print(stderr, "{} is left out: its libraries could not be fetched from Maven Central.\n", contender.name);
    }
  };
  add_if_fetched("bench/spring.jar", peer("spring", Kind::PooledPeer, JARHOST_SPRING_CLASSPATH, {"peers.SpringHost"}));
  add_if_fetched("bench/epoll",
                 peer("epoll-pool", Kind::PooledPeer, JARHOST_EPOLL_CLASSPATH, {"peers.NettyHost", "epoll", "pool"}));
  add_if_fetched("bench/epoll",
                 peer("epoll-loop", Kind::LoopPeer, JARHOST_EPOLL_CLASSPATH, {"peers.NettyHost", "epoll", "loop"}));
  return all;
}

// Holds every class that the peer loads while it serves each kind of request.
std::string class_archive_of(Contender peer) {
  static const e2e::TempDir folder;
  std::string archive = folder / (peer.name + ".jsa");
  if (std::filesystem::exists(archive)) return archive;
  const std::string classes = folder / (peer.name + ".classes");
  // Only G1 also archives objects, such as the module graph; the other collectors use the rest.
  e2e::Arguments dump{peer.program, "-Xshare:dump", "-XX:+UseG1GC", "-XX:SharedClassListFile=" + classes,
                      "-XX:SharedArchiveFile=" + archive};
  dump.insert(dump.end(), peer.options.begin(), peer.options.end());
  peer.options.insert(peer.options.end(), {"-XX:DumpLoadedClassList=" + classes, "-XX:TieredStopAtLevel=1"});
  {
    RunningHost host(peer);
    host.start();
    host.install("small", jar_named("small"));
    host.expect("POST", "/p/small/", "echo", "echo");
    host.install("other", jar_named("gson-shaded"));
    host.unload("other");
  }
  const e2e::Outcome outcome = e2e::run({dump});
  if (outcome.code != 0) throw std::runtime_error("cannot archive its classes: " + outcome.out + outcome.err);
  return archive;
}

}  // namespace

const std::vector<Contender>& contenders() {
  static const std::vector<Contender> all = find_contenders();
  return all;
}

e2e::Arguments options_for(Tuning tuning) {
  switch (tuning) {
    case Tuning::QuickStart: return {"-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-Xms8m"};
    case Tuning::QuickCollection: return {"-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xms32m"};
    case Tuning::Throughput:
      // A young generation that fits the processor's cache; for Netty, its quicker selector and buffers.
      return {"-XX:+UseSerialGC",
              "-Xms16m",
              "-Xmn8m",
              "-Dio.netty.tryReflectionSetAccessible=true",
              "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
              "--add-opens=java.base/java.nio=ALL-UNNAMED"};
    case Tuning::LargeBodies: return {"-XX:+UseSerialGC", "-Dio.netty.allocator.maxOrder=11"};
    case Tuning::ShortPauses: break;
  }
  return {"-XX:+UseShenandoahGC", "-XX:TieredStopAtLevel=1"};
}

Contender tuned(const Contender& peer, const e2e::Arguments& options) {
  Contender result = peer;
  result.options.insert(result.options.end(), options.begin(), options.end());
  // With -Xshare:on, an archive that the JVM cannot use is an error, not a silent handicap.
  result.options.insert(result.options.end(), {"-Xshare:on", "-XX:SharedArchiveFile=" + class_archive_of(peer)});
  return result;
}

}  // namespace jarhost::bench
