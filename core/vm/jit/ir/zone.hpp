// The memory of one compilation, which is freed all at once.
#pragma once

#include <cstring>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include "core/vm/base/values.hpp"

namespace jarhost::vm::jit {

// For one thread. No destructor runs.
class Zone {
 public:
  Zone() = default;
  Zone(const Zone&) = delete;
  Zone& operator=(const Zone&) = delete;
  ~Zone();

  // Not zeroed.
  void* allocate(std::size_t size) {
    size = align_up(size, 8);
    if (size > static_cast<std::size_t>(end_ - next_)) [[unlikely]]
      grow(size);
    return std::exchange(next_, next_ + size);
  }
  template <class T, class... Args>
  T* make(Args&&... arguments) {
    static_assert(std::is_trivially_destructible_v<T>);
    return new (allocate(sizeof(T))) T{std::forward<Args>(arguments)...};
  }
  template <class T>
  std::span<T> uninitialized(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    return {static_cast<T*>(allocate(sizeof(T) * count)), count};  // NOLINT(bugprone-sizeof-expression)
  }
  template <class T>
  std::span<T> array(std::size_t count, const T& value = T{}) {
    const std::span<T> result = uninitialized<T>(count);
    for (T& element : result) new (&element) T{value};
    return result;
  }
  template <class T>
  std::span<std::remove_const_t<T>> copy(std::span<T> values) {
    const auto result = uninitialized<std::remove_const_t<T>>(values.size());
    if (!values.empty()) std::memcpy(result.data(), values.data(), values.size_bytes());
    return result;
  }

 private:
  struct Chunk;
  void grow(std::size_t size);

  Chunk* chunks_ = nullptr;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

// A growing array in a zone. Copies share their elements.
template <class T>
class List {
 public:
  void push(Zone& zone, const T& value) {
    if (size_ == capacity_) {
      capacity_ = capacity_ == 0 ? 2 : capacity_ * 2;
      T* larger = zone.uninitialized<T>(capacity_).data();
      for (u32 i = 0; i < size_; ++i) new (larger + i) T{data_[i]};
      data_ = larger;
    }
    new (data_ + size_++) T{value};
  }
  T pop() { return data_[--size_]; }
  void truncate(std::size_t size) { size_ = static_cast<u32>(size); }
  template <class Predicate>
  void remove_if(Predicate predicate) {
    u32 kept = 0;
    for (u32 i = 0; i < size_; ++i) {
      if (!predicate(data_[i])) data_[kept++] = data_[i];
    }
    size_ = kept;
  }

  [[nodiscard]] u32 size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  T& operator[](std::size_t index) const { return data_[index]; }
  [[nodiscard]] T& back() const { return data_[size_ - 1]; }
  [[nodiscard]] T* begin() const { return data_; }
  [[nodiscard]] T* end() const { return data_ + size_; }

 private:
  T* data_ = nullptr;
  u32 size_ = 0;
  u32 capacity_ = 0;
};

}  // namespace jarhost::vm::jit
