#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "tests/bench/contenders.hpp"
#include "tests/bench/sections.hpp"

namespace jarhost::bench {

// One for each row; less is better.
using Figures = std::vector<double>;
inline constexpr double kNoFigure = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kLater = std::numeric_limits<double>::infinity();  // Than was waited for.

// What our figures are divided by: the best peer, or the best of one kind.
struct Ratio {
  std::optional<double> target{};  // The most that it may be in the first column.
  std::optional<Kind> peers{};
};

struct Row {
  std::string label;
  std::vector<Ratio> ratios{Ratio{}};
};

struct Comparison {
  std::vector<Row> rows;
  std::vector<std::string> hosts{"ephemeral", "durable", "stock-jvm", "netty-pool", "netty-loop", "tomcat", "spring"};
  std::vector<Tuning> tunings{};  // A peer runs with each, and its best figure in a row counts.
};

using Round = std::function<Figures()>;

struct Rounds {
  int warming;
  int counted;
};

// Gives every host one round, then every host the next, so that a machine whose speed drifts favours none. Prints the
// medians as a Markdown table. False if a host failed.
bool compare_in_turns(const Plan& plan, const Comparison& comparison, Rounds rounds,
                      const std::function<Round(const Contender&)>& prepare);

// The same with a single round.
bool compare(const Plan& plan, const Comparison& comparison, const std::function<Figures(const Contender&)>& measure);

}  // namespace jarhost::bench
