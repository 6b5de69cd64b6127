#include "core/host/support/spare_buffers.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <vector>

namespace jarhost::host {
namespace {

constexpr std::size_t kSmallestSpareBuffer = 256 << 10;  // The allocator keeps smaller ones itself.
constexpr std::size_t kMostSpareBuffers = 8;

struct SpareBuffer {
  std::string bytes;
  std::chrono::steady_clock::time_point since;
};

struct SpareBuffers {
  std::mutex mutex;
  std::vector<SpareBuffer> all;
};

SpareBuffers& spare_buffers() {
  static auto& buffers = *new SpareBuffers;
  return buffers;
}

}  // namespace

std::string take_buffer(std::size_t size) {
  std::string buffer;
  if (size >= kSmallestSpareBuffer) {
    auto& [mutex, all] = spare_buffers();
    const std::lock_guard lock(mutex);
    const auto found = std::ranges::find_if(all, [&](const SpareBuffer& spare) {
      return spare.bytes.capacity() >= size && spare.bytes.capacity() <= 2 * size;
    });
    if (found != all.end()) {
      buffer = std::move(found->bytes);
      all.erase(found);
    }
  }
  buffer.resize(std::min(buffer.size(), size));
  buffer.reserve(size);
  return buffer;
}

void recycle_buffer(std::string buffer) {
  if (buffer.size() < kSmallestSpareBuffer) return;
  auto& [mutex, all] = spare_buffers();
  const std::lock_guard lock(mutex);
  if (all.size() < kMostSpareBuffers) all.push_back({std::move(buffer), std::chrono::steady_clock::now()});
}

void drop_idle_buffers() {
  const auto stale = std::chrono::steady_clock::now() - std::chrono::seconds(1);
  auto& [mutex, all] = spare_buffers();
  const std::lock_guard lock(mutex);
  std::erase_if(all, [&](const SpareBuffer& spare) { return spare.since < stale; });
}

}  // namespace jarhost::host
