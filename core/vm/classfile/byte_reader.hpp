// A bounds-checked cursor over untrusted bytes.
#pragma once

#include <cstdint>
#include <span>

#include "core/vm/classfile/attributes.hpp"
#include "core/vm/classfile/big_endian.hpp"

namespace jarhost::vm {

class ByteReader {
 public:
  // Thrown by any read past the end.
  struct Truncated {};

  explicit ByteReader(std::span<const std::uint8_t> bytes) : at_(bytes.data()), end_(at_ + bytes.size()) {}

  [[nodiscard]] const std::uint8_t* position() const { return at_; }
  [[nodiscard]] bool at_end() const { return at_ == end_; }

  const std::uint8_t* take(std::size_t count) {
    if (count > static_cast<std::size_t>(end_ - at_)) throw Truncated{};
    at_ += count;
    return at_ - count;
  }
  std::uint8_t u1() { return *take(1); }
  std::uint16_t u2() { return load_u2(take(2)); }
  std::uint32_t u4() { return load_u4(take(4)); }

  template <class Row>
  Rows<Row> rows() {
    const std::uint16_t count = u2();
    return {take(count * sizeof(Row)), count};
  }

  Attributes attributes() {
    const Attributes table{at_};
    for (int left = u2(); left > 0; --left) take(load_u4(take(6) + 2));
    return table;
  }

 private:
  const std::uint8_t* at_;
  const std::uint8_t* end_;
};

}  // namespace jarhost::vm
