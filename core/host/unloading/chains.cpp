#include "core/host/unloading/chains.hpp"

#include <fmt/core.h>

#include "core/host/support/text.hpp"
#include "core/host/unloading/object_walk.hpp"

namespace jarhost::host {

std::vector<std::vector<std::string>> chains_to(LoadId plugin) {
  constexpr std::size_t kMostChains = 8;
  constexpr std::size_t kBudget = 5'000'000;
  const Frame frame;
  std::vector<std::vector<std::string>> chains;
  ObjectWalk walk;
  for (const Ref thread : live_threads()) {
    const std::string label =
        fmt::format("thread \"{}\"", printable(thread.field("name", "Ljava/lang/String;").text()));
    walk.add_root(thread, label);
    for (const StackFrame& running : stack_of(thread)) {
      if (owner_of_class(running.type) != plugin || chains.size() == kMostChains) continue;
      JvmtiArray<char> method;
      jvmti()->GetMethodName(running.method, &method.data, nullptr, nullptr);
      chains.push_back({label, printable(fmt::format("running the plugin's {}.{}", running.type.class_name(),
                                                     method.data == nullptr ? "?" : method.data))});
      break;
    }
  }
  for (const Ref type : loaded_classes()) {
    // The statics of a plugin that is itself unloaded are no roots.
    const LoadId owner = owner_of_class(type);
    if (owner == kNoPlugin || (owner != plugin && log_of(owner))) walk.add_statics(type);
  }
  const bool complete = walk.run(kBudget, [&](const ObjectWalk::Edge& edge) {
    if (chains.size() == kMostChains) return ObjectWalk::Next::Stop;
    if (edge.owner != plugin) return ObjectWalk::Next::Follow;
    chains.push_back(walk.chain_to(edge));
    return ObjectWalk::Next::Skip;
  });
  if (!complete) chains.push_back({fmt::format("the search ended after {} references", kBudget)});
  return chains;
}

}  // namespace jarhost::host
