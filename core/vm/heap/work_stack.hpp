// What a trace has yet to look at. Unlike std::vector's, its push is small enough to be inlined everywhere.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace jarhost::vm {

template <class T>
class WorkStack {
 public:
  [[nodiscard]] bool empty() const { return top_ == items_.data(); }
  [[nodiscard]] std::size_t size() const { return top_ - items_.data(); }

  [[gnu::always_inline]] void push(T item) {
    if (top_ == end_) [[unlikely]]
      grow();
    *top_++ = item;
  }
  T pop() { return *--top_; }

  // Every other one of the oldest, which tend to lead to the most work.
  void give_half(std::vector<T>& receiver) {
    constexpr std::size_t kMostGiven = 2048;
    const std::size_t count = std::min(size() / 2, kMostGiven);
    for (std::size_t i = 0; i < count; ++i) receiver.push_back(items_[2 * i]);
    // The newest fill the holes, so that the cost does not grow with the stack.
    for (std::size_t i = count; i-- > 0;) items_[2 * i] = pop();
  }

 private:
  [[gnu::noinline]] void grow() {
    const std::size_t count = size();
    items_.resize(count * 2 + 512);
    top_ = items_.data() + count;
    end_ = items_.data() + items_.size();
  }

  std::vector<T> items_;
  T* top_ = nullptr;
  T* end_ = nullptr;
};

}  // namespace jarhost::vm
