#include "core/host/logs/log_book.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "core/host/support/text.hpp"

namespace jarhost::host {
namespace {

constexpr std::size_t kKeptLines = 2000;
constexpr std::size_t kKeptBytes = 256 << 10;
constexpr std::size_t kLongestLine = 16 << 10;
constexpr std::size_t kLogsOfGonePlugins = 64;
constexpr double kBurstBytes = 16 << 20;
constexpr double kBytesPerSecond = 256 << 10;
constexpr std::size_t kBytesPerLine = 32;  // What a line costs beyond its text, so that empty ones are not free.
constexpr std::array<std::string_view, 4> kLevelNames{"debug", "info", "warn", "error"};
constexpr std::array<std::string_view, 2> kStreamNames{"stdout", "stderr"};

void write_to_console(int fd, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(fd, text.data(), text.size()));
    if (count <= 0) return;  // A console that has gone is no reason to fail a call.
    text.remove_prefix(static_cast<std::size_t>(count));
  }
}

// Where to cut a line that is too long, between characters.
std::size_t first_piece(std::string_view line) {
  if (line.size() <= kLongestLine) return line.size();
  std::size_t size = kLongestLine;
  while (size > kLongestLine - 3 && (line[size] & 0xC0) == 0x80) --size;
  return size;
}

}  // namespace

void LineRing::add(std::shared_ptr<const LogLine> line) {
  bytes_ += line->text.size();
  lines_.push_back(std::move(line));
  while (lines_.size() > kKeptLines || bytes_ > kKeptBytes) {
    bytes_ -= lines_.front()->text.size();
    lines_.pop_front();
  }
}

std::vector<LogLine> LineRing::after(std::uint64_t sequence, std::size_t limit) const {
  std::vector<LogLine> newer;
  for (auto line = lines_.rbegin(); line != lines_.rend() && (*line)->sequence > sequence && newer.size() < limit;
       ++line) {
    newer.push_back(**line);
  }
  std::ranges::reverse(newer);
  return newer;
}

void PluginLog::print(bool error_stream, std::string_view bytes) {
  const std::lock_guard lock(mutex_);
  const std::string_view source = kStreamNames.at(error_stream ? 1 : 0);
  std::string& open = open_lines_.at(error_stream ? 1 : 0);
  while (!bytes.empty()) {
    const std::size_t end = std::min(bytes.find('\n'), bytes.size());
    const std::size_t taken = std::min(end, kLongestLine + 1);
    open += bytes.substr(0, taken);
    bytes.remove_prefix(taken);
    if (bytes.starts_with('\n')) {
      bytes.remove_prefix(1);
      emit(source, Level::Info, open);
      open.clear();
    } else if (open.size() > kLongestLine) {
      const std::size_t piece = first_piece(open);
      emit(source, Level::Info, std::string_view(open).substr(0, piece));
      open.erase(0, piece);
    }
  }
  has_open_line_.store(!open_lines_[0].empty() || !open_lines_[1].empty(), std::memory_order_relaxed);
}

void PluginLog::end_open_lines() {
  if (!has_open_line_.load(std::memory_order_relaxed)) return;
  const std::lock_guard lock(mutex_);
  for (std::size_t stream = 0; stream < open_lines_.size(); ++stream) {
    if (!open_lines_[stream].empty()) emit(kStreamNames[stream], Level::Info, std::exchange(open_lines_[stream], {}));
  }
  has_open_line_.store(false, std::memory_order_relaxed);
}

void PluginLog::write(std::string_view source, Level level, std::string_view text) {
  const std::lock_guard lock(mutex_);
  for (const std::string_view line : lines_of(text)) emit(source, level, line);
}

void PluginLog::emit(std::string_view source, Level level, std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  do {
    const std::string_view piece = line.substr(0, first_piece(line));
    line.remove_prefix(piece.size());
    if (within_allowance(piece.size() + kBytesPerLine)) record(source, level, printable(piece));
  } while (!line.empty());
}

bool PluginLog::within_allowance(std::size_t bytes) {
  const Clock::time_point now = Clock::now();
  const double earned = std::chrono::duration<double>(now - std::exchange(spent_at_, now)).count() * kBytesPerSecond;
  spent_bytes_ = std::max(0.0, spent_bytes_ - earned);
  // Once lines are being dropped, wait for a second's worth, so that the notices do not become the flood.
  const double ceiling = kBurstBytes - (dropped_lines_ > 0 ? kBytesPerSecond : 0);
  if (spent_bytes_ > ceiling) {
    if (dropped_lines_++ == 0) {
      record("host", Level::Warn, fmt::format("output is past {} a second; dropping lines", in_units(kBytesPerSecond)));
    }
    return false;
  }
  if (dropped_lines_ > 0)
    record("host", Level::Warn, fmt::format("dropped {} lines", std::exchange(dropped_lines_, 0)));
  spent_bytes_ += static_cast<double>(bytes);
  return true;
}

void PluginLog::record(std::string_view source, Level level, std::string text) {
  const auto line = book_.add(*this, {0, std::chrono::system_clock::now(), plugin_, std::string(source),
                                      std::string(kLevelNames.at(static_cast<std::size_t>(level))), std::move(text)});
  const auto plain = [&] { return plugin_.empty() ? line->text : fmt::format("[{}] {}", plugin_, line->text); };
  if (source != kStreamNames[0] && source != kStreamNames[1]) return write_log(level, plain());
  write_to_console(source == kStreamNames[0] ? STDOUT_FILENO : STDERR_FILENO,
                   (book_.console_format_ ? book_.console_format_(*line) : plain()) + '\n');
}

std::shared_ptr<PluginLog> LogBook::open(const std::string& plugin) {
  const std::lock_guard lock(mutex_);
  if (const auto known = logs_.find(plugin); known != logs_.end()) return known->second;
  forget_oldest_unused();
  return logs_[plugin] = std::make_shared<PluginLog>(*this, plugin);
}

// The log of a plugin that has gone, or never started, stays for a while: it may tell why.
void LogBook::forget_oldest_unused() {
  std::size_t unused = 0;
  auto oldest = logs_.end();
  for (auto entry = logs_.begin(); entry != logs_.end(); ++entry) {
    if (entry->second.use_count() > 1) continue;
    if (unused++ == 0 || entry->second->last_used_ < oldest->second->last_used_) oldest = entry;
  }
  if (unused >= kLogsOfGonePlugins) logs_.erase(oldest);
}

bool LogBook::has(std::string_view plugin) const {
  const std::lock_guard lock(mutex_);
  return logs_.contains(plugin);
}

std::shared_ptr<const LogLine> LogBook::add(PluginLog& log, LogLine line) {
  auto shared = std::make_shared<LogLine>(std::move(line));
  const std::lock_guard lock(mutex_);
  log.last_used_ = shared->sequence = ++sequence_;
  log.ring_.add(shared);
  all_.add(shared);
  return shared;
}

std::vector<LogLine> LogBook::read(std::string_view plugin, std::uint64_t after, std::size_t limit) const {
  const std::lock_guard lock(mutex_);
  if (plugin.empty()) return all_.after(after, limit);
  const auto log = logs_.find(plugin);
  return log == logs_.end() ? std::vector<LogLine>() : log->second->ring_.after(after, limit);
}

}  // namespace jarhost::host
