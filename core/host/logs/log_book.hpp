#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "core/host/reports.hpp"
#include "core/host/support/background.hpp"
#include "core/host/support/log.hpp"

namespace jarhost::host {

class LogBook;

// The newest lines, up to a count and a size.
class LineRing {
 public:
  void add(std::shared_ptr<const LogLine> line);
  [[nodiscard]] std::vector<LogLine> after(std::uint64_t sequence, std::size_t limit) const;

 private:
  std::deque<std::shared_ptr<const LogLine>> lines_;
  std::size_t bytes_ = 0;
};

// One plugin's log, across its versions. What it writes also reaches the console, within an allowance.
class PluginLog {
 public:
  PluginLog(LogBook& book, std::string plugin) : book_(book), plugin_(std::move(plugin)) {}

  void print(bool error_stream, std::string_view bytes);  // Lines are put together across calls.
  void end_open_lines();
  void write(std::string_view source, Level level, std::string_view text);  // Any number of whole lines.

 private:
  friend class LogBook;

  void emit(std::string_view source, Level level, std::string_view line);
  bool within_allowance(std::size_t bytes);
  void record(std::string_view source, Level level, std::string text);

  LogBook& book_;
  const std::string plugin_;
  std::mutex mutex_;
  std::array<std::string, 2> open_lines_;
  std::atomic<bool> has_open_line_ = false;
  double spent_bytes_ = 0;
  Clock::time_point spent_at_;
  std::uint64_t dropped_lines_ = 0;
  LineRing ring_;  // Guarded by the book's mutex, so that reading never waits for the console.
  std::uint64_t last_used_ = 0;
};

class LogBook {
 public:
  using Format = std::function<std::string(const LogLine&)>;
  explicit LogBook(Format console_format = {}) : console_format_(std::move(console_format)) {}

  // The empty name is for code that belongs to no plugin.
  std::shared_ptr<PluginLog> open(const std::string& plugin);
  [[nodiscard]] bool has(std::string_view plugin) const;
  [[nodiscard]] std::vector<LogLine> read(std::string_view plugin, std::uint64_t after, std::size_t limit) const;

 private:
  friend class PluginLog;

  std::shared_ptr<const LogLine> add(PluginLog& log, LogLine line);
  void forget_oldest_unused();

  Format console_format_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<PluginLog>, std::less<>> logs_;
  LineRing all_;
  std::uint64_t sequence_ = 0;
};

}  // namespace jarhost::host
