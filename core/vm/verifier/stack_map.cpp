#include "core/vm/verifier/stack_map.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/vm/classfile/byte_reader.hpp"

namespace jarhost::vm::verifier {
namespace {

// The first frame type of each form.
constexpr int kOneStackItem = 64;
constexpr int kReservedFrame = 128;
constexpr int kOneStackItemExtended = 247;
constexpr int kSameExtended = 251;  // Those just below chop locals, and those just above append some.
constexpr int kFullFrame = 255;

class StackMapReader {
 public:
  StackMapReader(CheckedMethod& method, std::span<const std::uint8_t> table) : method_(method), reader_(table) {}

  std::vector<MappedFrame> read(Frame frame) {
    std::vector<MappedFrame> frames;
    std::uint32_t next_bci = 0;
    for (int left = reader_.u2(); left > 0; --left) {
      const std::uint32_t bci = next_bci + read_frame(frame);
      if (!method_.starts_instruction(bci)) method_.fail("StackMapTable error: bad offset");
      if (frame.locals.size() > method_.code.max_locals || frame.stack.size() > method_.code.max_stack) {
        fail("bad type array size");
      }
      method_.spend_memory(frame.locals.size() + frame.stack.size());
      frame.this_uninitialized =
          std::ranges::count(frame.locals, kUninitializedThis) + std::ranges::count(frame.stack, kUninitializedThis) !=
          0;
      frames.push_back({bci, frame});
      next_bci = bci + 1;
    }
    if (!reader_.at_end()) fail("wrong attribute size");
    return frames;
  }

 private:
  [[noreturn]] void fail(std::string_view problem) const {
    method_.fail_format(fmt::format("StackMapTable format error: {}", problem));
  }

  // Turns the previous frame into the next, and returns the offset delta.
  std::uint32_t read_frame(Frame& frame) {
    frame.stack.clear();
    const int form = reader_.u1();
    if (form < kReservedFrame) {
      read_types(frame.stack, form / kOneStackItem);
      return form % kOneStackItem;
    }
    if (form < kOneStackItemExtended) fail("reserved frame type");
    const std::uint32_t delta = reader_.u2();
    if (form == kOneStackItemExtended) {
      read_types(frame.stack, 1);
    } else if (form == kFullFrame) {
      frame.locals.clear();
      read_types(frame.locals, reader_.u2());
      read_types(frame.stack, reader_.u2());
    } else if (form >= kSameExtended) {
      read_types(frame.locals, form - kSameExtended);
    } else {
      for (int left = kSameExtended - form; left > 0; --left) {
        if (frame.locals.empty()) fail("bad chop");
        frame.locals.resize(frame.locals.size() - (frame.locals.back().is_second_half() ? 2 : 1));
      }
    }
    return delta;
  }

  void read_types(std::vector<Type>& types, int count) {
    for (; count > 0; --count) {
      const Type type = types.emplace_back(read_type());
      if (type.is_wide()) types.push_back(type.second_half());
    }
  }

  Type read_type() {
    static constexpr std::array kPlainTypes{kTop, kInt, kFloat, kDouble, kLong, kNull, kUninitializedThis};
    constexpr std::uint8_t kObjectItem = 7;
    constexpr std::uint8_t kUninitializedItem = 8;
    const std::uint8_t item = reader_.u1();
    if (item < kPlainTypes.size()) return kPlainTypes[item];
    if (item > kUninitializedItem) fail("bad verification type");
    const std::uint16_t operand = reader_.u2();
    if (item == kObjectItem) {
      if (method_.pool.tag(operand) != ConstantTag::Class) fail("bad class index");
      return method_.types.named(method_.pool.class_name(operand));
    }
    if (!method_.starts_instruction(operand) || method_.instruction_at(operand).opcode != Opcode::New) {
      fail("bad offset for Uninitialized");
    }
    return {Type::Kind::Uninitialized, operand};
  }

  CheckedMethod& method_;
  ByteReader reader_;
};

}  // namespace

std::vector<MappedFrame> read_stack_map(CheckedMethod& method, const Frame& entry) {
  const auto table = find_attribute(method.pool, method.code.attributes, "StackMapTable");
  if (!table || table->empty()) return {};
  try {
    return StackMapReader{method, *table}.read(entry);
  } catch (const ByteReader::Truncated&) {
    method.fail_format("StackMapTable format error: access beyond the end of attribute");
  }
}

}  // namespace jarhost::vm::verifier
