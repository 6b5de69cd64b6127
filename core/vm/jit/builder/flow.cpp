#include "core/vm/jit/builder/flow.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "core/vm/jit/history.hpp"
#include "core/vm/jit/ir/order.hpp"

namespace jarhost::vm::jit {
namespace {

FlowBlock* as_flow(Block* block) { return static_cast<FlowBlock*>(block); }

FlowBlock* add_flow_block(Graph& graph, Insn* first, Insn* end) {
  auto* block = graph.zone.make<FlowBlock>();
  block->first = first;
  block->end = end;
  graph.blocks.push(graph.zone, block);
  return block;
}

void add_flow_edge(Zone& zone, Block* from, Block* to) {
  if (!to->predecessors.empty() && to->predecessors.back() == from) return;
  from->successors.push(zone, to);
  to->predecessors.push(zone, from);
}

// Returns the block that starts at `wanted`.
FlowBlock* split_into_blocks(Graph& graph, Code& code, Insn* wanted) {
  const std::span<FlowBlock*> starts = graph.zone.array<FlowBlock*>(code.size / sizeof(Insn) + 1);
  const auto start_at = [&](Insn* insn) -> FlowBlock*& { return starts[code.offset_of(insn) / sizeof(Insn)]; };
  const auto block_at = [&](Insn* insn) {
    FlowBlock*& block = start_at(insn);
    if (block == nullptr) block = add_flow_block(graph, insn, nullptr);
    return block;
  };
  FlowBlock* entry = add_flow_block(graph, nullptr, nullptr);
  add_flow_edge(graph.zone, entry, block_at(code.first));
  block_at(wanted);
  for (const CatchEntry& handler : code.catches) block_at(code.at(handler.landing));
  for (Insn* insn = code.first; insn != code.end();) {
    Insn* next = insn->next();
    const Format format = op_info(insn->op).format;
    if (format == Format::Branch || format == Format::Switch)
      for_each_target(*insn, [&](Insn* target) { block_at(target); });
    if ((format == Format::Branch || !falls_through(insn->op)) && next != code.end()) block_at(next);
    insn = next;
  }
  FlowBlock* block = nullptr;
  for (Insn* insn = code.first; insn != code.end(); insn = block->end) {
    if (start_at(insn) != nullptr) block = start_at(insn);
    block->end = insn->next();
    const auto reach = [&](Insn* target) { add_flow_edge(graph.zone, block, start_at(target)); };
    if (falls_through(insn->op) && start_at(block->end) != nullptr) reach(block->end);
    const Format format = op_info(insn->op).format;
    if (format == Format::Branch || format == Format::Switch) for_each_target(*insn, reach);
    if (format == Format::Call || insn->op == Op::Throw ||
        (!code.catches.empty() && has_failed({&code, insn, Reason::Raises}))) {
      for_each_catch(code, insn, [&](const CatchEntry& handler) { return reach(code.at(handler.landing)), true; });
    }
  }
  return start_at(wanted);
}

// Copies what `start` reaches. Where a loop is entered in the middle, the rest of that round gets copies of its own.
Graph* peel_side_entries(const Graph& whole, FlowBlock* start) {
  Zone& zone = whole.zone;
  auto* graph = zone.make<Graph>(zone);
  // The loops from `unfinished` outwards, up to but without `entered`, have not come to their header yet.
  struct Copy {
    Block* original;
    Loop* unfinished;
    Loop* entered;
    bool operator<(const Copy& other) const {
      return std::tie(original, unfinished, entered) < std::tie(other.original, other.unfinished, other.entered);
    }
  };
  std::vector<std::pair<Copy, FlowBlock*>> work;
  std::map<Copy, FlowBlock*> copies;
  const auto copy_of = [&](const Copy& from, Block* target) {
    Copy to{target, from.unfinished, from.entered};
    while (to.unfinished != to.entered && (!contains(*to.unfinished, target) || to.unfinished->header == target)) {
      to.unfinished = to.unfinished->parent;
    }
    Loop* around = target->is_loop_header ? target->loop->parent : target->loop;
    if (around != nullptr && !contains(*around, from.original)) {
      if (to.unfinished == to.entered) {
        for (to.entered = around; to.entered != nullptr && !contains(*to.entered, from.original);)
          to.entered = to.entered->parent;
      }
      to.unfinished = around;
    }
    if (to.unfinished == to.entered) to.unfinished = to.entered = nullptr;
    FlowBlock*& copy = copies[to];
    if (copy == nullptr)
      work.emplace_back(to, copy = add_flow_block(*graph, as_flow(target)->first, as_flow(target)->end));
    return copy;
  };
  FlowBlock* entry = add_flow_block(*graph, nullptr, nullptr);
  add_flow_edge(zone, entry, copy_of({}, start));
  while (!work.empty()) {
    const auto [from, block] = work.back();
    work.pop_back();
    for (Block* next : from.original->successors) add_flow_edge(zone, block, copy_of(from, next));
  }
  return graph;
}

void study_loop(Graph& graph, const Code& code, const Loop& loop) {
  FlowBlock& header = *as_flow(loop.header);
  header.assigned = graph.zone.array<bool>(code.register_count + 1);
  header.assigned.back() = true;
  double rounds = 1;
  double exits = 0;
  for (Block* member : blocks_of(graph, loop)) {
    const FlowBlock& block = *as_flow(member);
    Insn* last = nullptr;
    for (Insn* insn = block.first; insn != block.end; insn = insn->next()) {
      if (defined_kind(*insn) != Kind::Void) header.assigned[insn->a] = true;
      last = insn;
    }
    double runs = 0;
    const auto count = [&](Insn* target, u32 times) {
      runs += times;
      if (!contains(loop, block.successor_at(target))) exits += times;
    };
    if (last->op == Op::Switch) {
      const auto& choice = last->as<SwitchInsn>();
      count(last->plus(choice.otherwise.offset), choice.otherwise.count);
      for (const SwitchInsn::Case& one : choice.cases()) count(last->plus(one.offset), one.count);
    } else if (op_info(last->op).format == Format::Branch && last->op != Op::Goto) {
      const auto& branch = last->as<BranchInsn>();
      count(last->plus(branch.offset), branch.taken);
      count(block.end, branch.not_taken);
    }
    if (block.loop == &loop) rounds = std::max(rounds, runs);
  }
  header.rounds = static_cast<float>(std::clamp(rounds / std::max(exits, 1.0), 1.0, 1e8));
}

}  // namespace

FlowBlock* FlowBlock::successor_at(const Insn* insn) const {
  Block** found = std::ranges::find(successors, insn, [](Block* block) { return as_flow(block)->first; });
  return found == successors.end() ? nullptr : as_flow(*found);
}

Graph* find_flow(Zone& zone, Code& code, Insn* entry) {
  auto* graph = zone.make<Graph>(zone);
  FlowBlock* start = split_into_blocks(*graph, code, entry);
  constexpr int kMostPeelings = 5;
  constexpr u32 kMostBlocks = 10'000;
  bool is_ready = order_blocks(*graph) && entry == code.first;
  if (graph->blocks.size() <= start->id || graph->blocks[start->id] != start) return nullptr;
  for (int peelings = 0; !is_ready; ++peelings) {
    if (peelings == kMostPeelings || graph->blocks.size() > kMostBlocks) return nullptr;
    graph = peel_side_entries(*graph, start);
    is_ready = order_blocks(*graph);
    start = as_flow(graph->blocks[1]);
  }
  for (const Loop* loop : graph->loops) study_loop(*graph, code, *loop);
  return graph;
}

Kind kind_of_register(const Code& code, Insn* insn, u16 reg) {
  std::vector<bool> seen(code.size / sizeof(Insn));
  std::vector<Insn*> work{insn};
  Kind found = Kind::Void;
  while (!work.empty() && found == Kind::Void) {
    insn = work.back();
    work.pop_back();
    if (seen[code.offset_of(insn) / sizeof(Insn)]) continue;
    seen[code.offset_of(insn) / sizeof(Insn)] = true;
    for_each_use(code, *insn, [&](u16 used, Kind kind) { found = used == reg ? kind : found; });
    if (op_info(insn->op).may_throw) {
      for_each_catch(code, insn, [&](const CatchEntry& entry) { return work.push_back(code.at(entry.landing)), true; });
    }
    if (defined_kind(*insn) != Kind::Void && insn->a == reg) continue;
    for_each_target(*insn, [&](Insn* target) { work.push_back(target); });
    if (falls_through(insn->op)) work.push_back(insn->next());
  }
  return found;
}

}  // namespace jarhost::vm::jit
