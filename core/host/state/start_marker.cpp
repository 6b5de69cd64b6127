#include "core/host/state/start_marker.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "core/host/support/fail.hpp"
#include "core/host/support/files.hpp"

namespace jarhost::host {
namespace {

constexpr int kDeathsBeforeBlame = 3;

// Each holds one digit, the deaths so far, then the plugin's name.
std::string& starting_path = *new std::string;
std::string& crashed_path = *new std::string;
std::atomic<bool> marker_armed = false;

void on_abort(int /*signal*/) { StartMarker::note_crash(); }  // abort() carries on when this returns.

}  // namespace

StartMarker::StartMarker(const std::string& folder) {
  starting_path = folder + "/starting";
  crashed_path = folder + "/crashed";
  const bool crashed = file_stamp(crashed_path).has_value();
  const std::string& path = crashed ? crashed_path : starting_path;
  if (const std::string marker = file_stamp(path) ? read_file(path) : ""; marker.size() > 1) {
    suspect_ = marker.substr(1);
    deaths_ = marker.front() - '0' + 1;
    if (crashed || deaths_ >= kDeathsBeforeBlame) culprit_ = suspect_;
  }
  struct sigaction action {};
  action.sa_handler = on_abort;
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  ::sigaction(SIGABRT, &action, &previous_);
  std::atexit(note_crash);  // A JNI library may call exit().
}

StartMarker::~StartMarker() {
  end();
  forget_crash();
  ::sigaction(SIGABRT, &previous_, nullptr);
}

// No sync: the page cache outlives the process, and a power cut is no plugin's fault.
void StartMarker::begin(const std::string& plugin) {
  try {
    write_file(starting_path, fmt::format("{}{}", plugin == suspect_ ? deaths_ : 0, plugin));
    marker_armed = true;
  } catch (const Error&) {
    end();  // A full disk must not keep plugins from starting.
  }
}

void StartMarker::end() {
  marker_armed = false;
  ::unlink(starting_path.c_str());
}

void StartMarker::forget_crash() { ::unlink(crashed_path.c_str()); }

void StartMarker::note_crash() {
  if (marker_armed) std::rename(starting_path.c_str(), crashed_path.c_str());
}

}  // namespace jarhost::host
