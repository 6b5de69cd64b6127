#pragma once

#include <string>
#include <vector>

#include "tests/e2e/harness/process.hpp"

namespace jarhost::bench {

enum class Kind {
  Ours,
  PooledPeer,  // Runs plugins on worker threads.
  LoopPeer,    // Runs them on its event loop, where one that blocks stalls the others.
};

struct Contender {
  std::string name;
  Kind kind;
  std::string program;
  e2e::Arguments options;    // For jarhost, those of `serve`; for a peer, its JVM's.
  e2e::Arguments arguments;  // The port is appended.

  [[nodiscard]] bool ours() const { return kind == Kind::Ours; }
};

// Ours first. Without those whose libraries could not be fetched.
const std::vector<Contender>& contenders();

// No one set of JVM options is best at everything, so each table names those that the peers run with.
enum class Tuning { QuickStart, QuickCollection, Throughput, LargeBodies, ShortPauses };

// The peer with those options, and with an archive of its classes, which is made at first need.
Contender tuned(const Contender& peer, const e2e::Arguments& options);
e2e::Arguments options_for(Tuning tuning);

}  // namespace jarhost::bench
