// Memory that is freed all at once.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstring>
#include <mutex>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>

namespace jarhost::vm {

// Safe to share between threads. Everything it hands out is zeroed and aligned to eight; no destructor runs.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { release(); }

  void* allocate(std::size_t size);
  void release();
  [[nodiscard]] std::size_t size() const { return size_.load(std::memory_order_relaxed); }

  template <class T>
  std::span<T> make_array(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    T* first = static_cast<T*>(allocate(sizeof(T) * count));  // NOLINT(bugprone-sizeof-expression): T may be a pointer
    for (std::size_t i = 0; i < count; ++i) new (first + i) T{};
    return {first, count};
  }
  template <class T>
  T& make() {
    return make_array<T>(1)[0];
  }
  template <class T>
  std::span<T> copy(std::span<const T> values) {
    if (values.empty()) return {};
    return {static_cast<T*>(std::memcpy(allocate(values.size_bytes()), values.data(), values.size_bytes())),
            values.size()};
  }

 private:
  struct Chunk;

  std::mutex mutex_;
  Chunk* chunks_ = nullptr;
  char* next_ = nullptr;
  char* end_ = nullptr;
  std::atomic<std::size_t> size_ = 0;
};

}  // namespace jarhost::vm
