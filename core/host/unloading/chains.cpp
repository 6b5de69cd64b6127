#include "core/host/unloading/chains.hpp"

#include <fmt/core.h>

#include "core/host/support/text.hpp"
#include "core/host/unloading/object_walk.hpp"

namespace jarhost::host {
namespace {

// The JDK's hidden classes, such as a method handle's code, go when nothing refers to them. Their statics repeat their
// class data, which the walk meets if something does.
bool has_lasting_statics(Ref type, LoadId plugin) {
  const Frame frame;
  const LoadId owner = owner_of_class(type);
  if (owner != kNoPlugin) return owner != plugin && log_of(owner);  // Not if it is itself unloaded.
  return loader_of(type) || type.call_number("isHidden", "()Z") == 0;
}

}  // namespace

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
    if (has_lasting_statics(type, plugin)) walk.add_statics(type);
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
