// The order of the passes.
#include <optional>

#include "core/vm/base/text.hpp"
#include "core/vm/jit/builder/builder.hpp"
#include "core/vm/jit/compile_queue.hpp"
#include "core/vm/jit/ir/order.hpp"
#include "core/vm/jit/passes/passes.hpp"
#include "core/vm/jit/settings.hpp"

namespace jarhost::vm::jit {
namespace {

enum class When : u8 { Always, Full, FullWithLoops };

struct Pass {
  std::string_view name;
  void (*run)(Compilation& unit);
  When when;
};

constexpr Pass kPipeline[]{
    {"phis", remove_redundant_phis, When::Always},
    {"dead", remove_dead_nodes, When::Full},
    {"thread", thread_branches, When::Full},
    {"select", form_selects, When::Full},
    {"escape", replace_allocations, When::Full},
    {"types", type_loop_phis, When::FullWithLoops},
    {"rebuild", rebuild, When::Full},
    {"hoist", hoist_from_loops, When::FullWithLoops},
    {"rebuild", rebuild, When::FullWithLoops},
    {"count", skip_counting_loops, When::FullWithLoops},
    {"select", form_selects, When::Full},
    {"prepare", prepare_for_backend, When::Always},
};

}  // namespace

u32 build_and_optimize(Compilation& unit) {
  const bool dumps = !settings.dump.empty() && name_of(unit.root).find(settings.dump) != std::string::npos;
  const auto dump = [&](std::string_view pass) {
    if (dumps) fmt::print(stderr, "== {} after {}\n{}", name_of(unit.root), pass, describe(unit.graph));
    if (const std::optional<std::string> fault = settings.eager ? find_fault(unit.graph) : std::nullopt) {
      fatal(fmt::format("bad IR for {} after {}: {}\n{}", name_of(unit.root), pass, *fault, describe(unit.graph)));
    }
  };
  Builder{unit}.build();
  order_blocks(unit.graph);
  dump("building");
  for (const Pass& pass : kPipeline) {
    if (pass.when != When::Always &&
        (unit.tier != Tier::Full || settings.skip_passes.find(pass.name) != std::string::npos))
      continue;
    if (pass.when == When::FullWithLoops && unit.graph.loops.empty()) continue;
    pass.run(unit);
    dump(pass.name);
  }
  u32 size = 0;
  for (const Block* block : unit.graph.blocks) size += block->nodes.size();
  return size;
}

}  // namespace jarhost::vm::jit
