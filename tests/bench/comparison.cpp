#include "tests/bench/comparison.hpp"

#include <fmt/format.h>

#include <cmath>

namespace jarhost::bench {
namespace {

struct Column {
  const Contender* host;
  Figures figures;
};

Figures best_of_tunings(const Plan& plan, const Comparison& comparison, const Contender& peer,
                        const std::function<Figures(const Contender&)>& measure) {
  if (!plan.peer_options.empty()) return measure(tuned(peer, plan.peer_options));
  Figures best(comparison.rows.size(), kNoFigure);
  for (const Tuning tuning : comparison.tunings) {
    std::ranges::transform(best, measure(tuned(peer, options_for(tuning))), best.begin(),
                           [](double a, double b) { return std::fmin(a, b); });
  }
  return best;
}

double best_peer(const std::vector<Column>& columns, std::size_t row, const Ratio& ratio) {
  double best = kNoFigure;
  for (const auto& [host, figures] : columns) {
    if (!host->ours() && ratio.peers.value_or(host->kind) == host->kind) best = std::fmin(best, figures.at(row));
  }
  return best;
}

std::string rounded(double figure) { return fmt::format("{:.{}f}", figure, figure < 10 ? 2 : figure < 100 ? 1 : 0); }

std::string cell_of(const std::vector<Column>& columns, const Column& column, std::size_t row,
                    const std::vector<Ratio>& ratios) {
  const double figure = column.figures.at(row);
  if (std::isnan(figure)) return "";
  if (figure == kLater) return "later";
  std::vector<std::string> quotients;
  for (const Ratio& ratio : ratios) {
    const double quotient = figure / best_peer(columns, row, ratio);
    if (!column.host->ours() || std::isnan(quotient)) continue;
    const bool missed = &column == &columns.front() && ratio.target && quotient > *ratio.target;
    quotients.push_back(fmt::format("{0}{1}x{0}", missed ? "**" : "", rounded(quotient)));
  }
  return quotients.empty() ? rounded(figure) : fmt::format("{} ({})", rounded(figure), fmt::join(quotients, ", "));
}

std::string targets_of(const Row& row) {
  std::vector<std::string> targets;
  for (const auto& [target, peers] : row.ratios) {
    const char* kind = !peers ? "" : *peers == Kind::LoopPeer ? " loop" : " pooled";
    if (target) targets.push_back(fmt::format("{}x{}", *target, kind));
  }
  return fmt::format("{}", fmt::join(targets, ", "));
}

void print_table(const std::vector<Row>& rows, const std::vector<Column>& columns) {
  const bool targets = std::ranges::any_of(rows, [](const Row& row) { return !targets_of(row).empty(); });
  std::string head = targets ? "| | target |" : "| |";
  std::string rule = targets ? "|--|--:|" : "|--|";
  for (const Column& column : columns) {
    head += fmt::format(" {} |", column.host->name);
    rule += "--:|";
  }
  fmt::print("{}\n{}\n", head, rule);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    fmt::print("| {} |", rows[row].label);
    if (targets) fmt::print(" {} |", targets_of(rows[row]));
    for (const Column& column : columns) fmt::print(" {} |", cell_of(columns, column, row, rows[row].ratios));
    fmt::print("\n");
  }
}

}  // namespace

bool compare(const Plan& plan, const Comparison& comparison, const std::function<Figures(const Contender&)>& measure) {
  std::vector<Column> columns;
  bool complete = true;
  for (const Contender& host : contenders()) {
    if (std::ranges::count(comparison.hosts, host.name) == 0 || !plan.includes(host.name)) continue;
    try {
      columns.push_back({&host, host.ours() ? measure(host) : best_of_tunings(plan, comparison, host, measure)});
    } catch (const std::exception& error) {
      fmt::print("{} failed: {}\n\n", host.name, error.what());
      complete = false;
    }
  }
  print_table(comparison.rows, columns);
  return complete;
}

}  // namespace jarhost::bench
