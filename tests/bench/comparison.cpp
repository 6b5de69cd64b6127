#include "tests/bench/comparison.hpp"

#include <fmt/format.h>

#include <cmath>

namespace jarhost::bench {
namespace {

struct Column {
  const Contender* host;
  Figures figures;
};

// A host with one set of options.
struct Entrant {
  const Contender* host;
  std::optional<e2e::Arguments> peer_options{};
  Round round{};
  std::vector<Figures> results{};
  bool failed = false;
};

std::vector<Entrant> entrants_for(const Plan& plan, const Comparison& comparison) {
  std::vector<Entrant> entrants;
  for (const Contender& host : contenders()) {
    if (std::ranges::count(comparison.hosts, host.name) == 0 || !plan.includes(host.name)) continue;
    if (host.ours()) {
      entrants.push_back({&host});
    } else if (!plan.peer_options.empty()) {
      entrants.push_back({&host, plan.peer_options});
    } else {
      for (const Tuning tuning : comparison.tunings) entrants.push_back({&host, options_for(tuning)});
    }
  }
  return entrants;
}

Figures run_round(Entrant& entrant, const std::function<Round(const Contender&)>& prepare) try {
  if (!entrant.round)
    entrant.round = prepare(entrant.peer_options ? tuned(*entrant.host, *entrant.peer_options) : *entrant.host);
  return entrant.round();
} catch (const std::exception& error) {
  fmt::print("{} failed: {}\n\n", entrant.host->name, error.what());
  entrant.failed = true;
  return {};
}

// Each cell is the median of an entrant's rounds, and the best of a host's entrants.
std::vector<Column> columns_of(const std::vector<Entrant>& entrants, std::size_t rows) {
  std::vector<Column> columns;
  for (const Entrant& entrant : entrants) {
    if (entrant.failed) continue;
    if (columns.empty() || columns.back().host != entrant.host)
      columns.push_back({entrant.host, Figures(rows, kNoFigure)});
    for (std::size_t row = 0; row < rows; ++row) {
      Figures cells;
      for (const Figures& result : entrant.results) cells.push_back(result.at(row));
      double& best = columns.back().figures[row];
      best = std::fmin(best, median(cells));
    }
  }
  return columns;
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

bool compare_in_turns(const Plan& plan, const Comparison& comparison, Rounds rounds,
                      const std::function<Round(const Contender&)>& prepare) {
  if (plan.quick) rounds = {0, 1};
  std::vector<Entrant> entrants = entrants_for(plan, comparison);
  for (int round = 0; round < rounds.warming + rounds.counted; ++round) {
    for (Entrant& entrant : entrants) {
      if (entrant.failed) continue;
      const Figures figures = run_round(entrant, prepare);
      if (round >= rounds.warming) entrant.results.push_back(figures);
    }
  }
  print_table(comparison.rows, columns_of(entrants, comparison.rows.size()));
  return std::ranges::none_of(entrants, &Entrant::failed);
}

bool compare(const Plan& plan, const Comparison& comparison, const std::function<Figures(const Contender&)>& measure) {
  return compare_in_turns(plan, comparison, {0, 1}, [&](const Contender& contender) -> Round {
    return [&measure, contender] { return measure(contender); };
  });
}

}  // namespace jarhost::bench
