// A concatenation becomes one method that takes the steps of the JDK's own method handles: turn objects into strings,
// add up the length and the coder, and fill an array of the exact size from its end.
#include <algorithm>

#include "core/vm/base/text.hpp"
#include "core/vm/classfile/modified_utf8.hpp"
#include "core/vm/jdk/generated/direct_call_sites.hpp"
#include "core/vm/jdk/method_handles.hpp"
#include "core/vm/loading/linking.hpp"

namespace jarhost::vm {
namespace {

constexpr const char* kConcatHelper = "java/lang/StringConcatHelper";
constexpr std::string_view kStringType = "Ljava/lang/String;";
constexpr char kArgumentTag = '\1';
constexpr char kConstantTag = '\2';

struct ConcatPiece {
  std::string_view prefix;
  std::string_view type;
  unsigned slot;
};

// The length in the low half, and the coder above it.
i64 length_and_coder_of_constants(std::string_view recipe) {
  std::u16string units = decode_modified_utf8(recipe);
  std::erase(units, kArgumentTag);
  const bool is_wide = std::ranges::any_of(units, [](char16_t unit) { return unit > 0xff; });
  return static_cast<i64>(units.size()) | (is_wide ? i64{1} << 32 : 0);
}

// The helper takes booleans, characters, ints, longs and strings.
void make_printable(ClassWriter& writer, ConcatPiece& piece) {
  const Kind kind = kind_of(piece.type[0]);
  if (kind == Kind::Byte || kind == Kind::Short) piece.type = "I";
  if (kind != Kind::Reference && kind != Kind::Float && kind != Kind::Double) return;
  writer.load(piece.type, piece.slot);
  writer.use_member(Opcode::Invokestatic, kind == Kind::Reference ? kConcatHelper : "java/lang/String",
                    kind == Kind::Reference ? "stringOf" : "valueOf", fmt::format("({}){}", piece.type, kStringType));
  writer.store(piece.type = kStringType, piece.slot);
}

void write_concatenation(ClassWriter& writer, std::string_view descriptor, std::string_view recipe) {
  const auto helper = [&](std::string_view name, std::string_view helper_descriptor) {
    writer.use_member(Opcode::Invokestatic, kConcatHelper, name, helper_descriptor);
  };
  writer.load_long(length_and_coder_of_constants(recipe));
  std::vector<ConcatPiece> pieces;
  unsigned slot = 0;
  for (const std::string_view type : Parameters{descriptor}) {
    const std::size_t tag = recipe.find(kArgumentTag);
    ConcatPiece& piece = pieces.emplace_back(ConcatPiece{recipe.substr(0, tag), type, slot});
    recipe.remove_prefix(tag + 1);
    slot += slots_of(type[0]);
    make_printable(writer, piece);
    writer.load(piece.type, piece.slot);
    helper("mix", fmt::format("(J{})J", piece.type));
  }
  const unsigned buffer = slot;
  writer.op(Opcode::Dup2);
  helper("newArray", "(J)[B");
  writer.store("[B", buffer);
  if (!recipe.empty()) {
    writer.load("[B", buffer);
    writer.load_string(recipe);
    helper("prepend", fmt::format("(J[B{})J", kStringType));
  }
  std::for_each(pieces.rbegin(), pieces.rend(), [&](const ConcatPiece& piece) {
    writer.load("[B", buffer);
    writer.load(piece.type, piece.slot);
    if (!piece.prefix.empty()) writer.load_string(piece.prefix);
    helper("prepend", fmt::format("(J[B{}{})J", piece.type, piece.prefix.empty() ? "" : kStringType));
  });
  writer.store("J", buffer + 1);
  writer.load("[B", buffer);
  writer.load("J", buffer + 1);
  helper("newString", fmt::format("([BJ){}", kStringType));
  writer.end_method(kAccStatic, "concatenate", descriptor);
}

}  // namespace

std::optional<LinkedCall> link_concatenation(Thread& thread, Class& from, const DynamicRef& site, IndexList arguments) {
  static KnownClass helper{kConcatHelper};
  static KnownClass string{"java/lang/String"};
  if (arguments.size() != 1 || from.pool.tag(arguments[0]) != ConstantTag::String) return std::nullopt;
  const std::string_view recipe = from.pool.string(arguments[0]);
  if (return_descriptor(site.descriptor) != kStringType || recipe.find(kConstantTag) != std::string_view::npos ||
      std::ranges::count(recipe, kArgumentTag) != parameter_count(site.descriptor)) {
    return std::nullopt;
  }
  for (const std::string_view type : Parameters{site.descriptor}) load_accessible_type(thread, from, type);
  ClassWriter writer{fmt::format("{}$$Concat", from.name)};
  write_concatenation(writer, erased_descriptor(site.descriptor), recipe);
  const u16 helper_entry = writer.class_entry(kConcatHelper);
  const u16 string_entry = writer.class_entry("java/lang/String");
  Class& type = define_beside(thread, from, writer);
  type.traits |= kMagicAccessor;
  type.resolved[helper_entry] = &helper(thread);  // The caller's loader need not show it.
  type.resolved[string_entry] = &string(thread);
  initialize_class(thread, type);
  return LinkedCall{type.methods.data(), nullptr};
}

}  // namespace jarhost::vm
