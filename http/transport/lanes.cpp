#include "http/transport/lanes.hpp"

#include <utility>

namespace jarhost::http {
namespace {

constexpr std::size_t kLaneWidth = 256;

}  // namespace

bool Lanes::enter(const std::string& name, Task when_free) {
  const std::lock_guard lock(mutex_);
  Lane& lane = lanes_[name];
  if (lane.running == kLaneWidth) {
    lane.waiting.push_back(std::move(when_free));
    return false;
  }
  ++lane.running;
  return true;
}

void Lanes::leave(const std::string& name) {
  const std::lock_guard lock(mutex_);
  Lane& lane = lanes_.at(name);
  if (!lane.waiting.empty()) {
    threads_.run(std::move(lane.waiting.front()));
    lane.waiting.pop_front();
  } else if (--lane.running == 0) {
    lanes_.erase(name);
  }
}

}  // namespace jarhost::http
