#include "core/vm/classfile/class_file.hpp"

#include <gtest/gtest.h>

#include "core/vm/classfile/descriptors.hpp"
#include "core/vm/classfile/modified_utf8.hpp"
#include "tests/unit/vm/class_builder.hpp"

namespace jarhost::vm::test {
namespace {

std::string format_problem(const Bytes& bytes, const ParseOptions& options = {}) {
  const auto parsed = parse_class_file(bytes, options);
  const auto* error = std::get_if<ClassFileError>(&parsed);
  return error != nullptr ? error->message : "";
}

TEST(ClassFile, NamesEachFormatFault) {
  using Builder = ClassBuilder;
  const std::pair<std::string_view, void (*)(Builder&)> cases[]{
      {"more recent version", [](Builder& c) { c.version = 62; }},
      {"invalid major version", [](Builder& c) { c.version = 44; }},
      {"Preview features are not enabled", [](Builder& c) { c.minor_version = 0xffff; }},
      {"is not a class", [](Builder& c) { c.flags = kAccModule; }},
      {"Illegal class modifiers", [](Builder& c) { c.flags = kAccFinal | kAccAbstract; }},
      {"Illegal class name \"a//b\"", [](Builder& c) { c.klass("a//b"); }},
      {"Bad superclass name", [](Builder& c) { c.super_name = "[I"; }},
      {"Illegal UTF8 string", [](Builder& c) { c.utf8("\xf0\x9f\x98\x80"); }},
      {"Invalid constant pool index 999", [](Builder& c) { c.constant(ConstantTag::String, u2(999)); }},
      {"Bad method name", [](Builder& c) { c.member("A", "<clinit>", "()V"); }},
      {"Class name is empty", [](Builder& c) { c.field(0, "f", "[L;"); }},
      {"has illegal signature \"V\"", [](Builder& c) { c.field(0, "f", "V"); }},
      {"Illegal field modifiers", [](Builder& c) { c.field(kAccPublic | kAccPrivate, "f", "I"); }},
      {"Duplicate field name",
       [](Builder& c) {
         c.field(0, "f", "I");
         c.field(kAccStatic, "f", "I");
       }},
      {"Inconsistent constant value",
       [](Builder& c) { c.field(kAccStatic, "f", "I", c.attribute("ConstantValue", c.utf8("x"))); }},
      {"Absent Code attribute", [](Builder& c) { c.method({}); }},
      {"Arguments can't fit", [](Builder& c) { c.method({.descriptor = "(JJI)V", .code = join({Opcode::Return})}); }},
      {"Wrong NestHost attribute length", [](Builder& c) { c.attributes.add(c.attribute("NestHost", join({1}))); }},
  };
  for (const auto& [expected, spoil] : cases) {
    ClassBuilder builder;
    spoil(builder);
    const std::string problem = format_problem(builder.build());
    EXPECT_NE(problem.find(expected), std::string::npos) << expected << " / " << problem;
  }
}

TEST(ClassFile, RefusesEveryPrefixAndAnyExtraByte) {
  ClassBuilder builder;
  builder.method({.code = join({Opcode::Return})});
  const Bytes whole = builder.build();
  EXPECT_EQ(format_problem(whole), "");
  for (auto end = whole.begin(); end != whole.end(); ++end) {
    EXPECT_EQ(format_problem(Bytes(whole.begin(), end)), "Truncated class file");
  }
  EXPECT_EQ(format_problem(join({whole, 0})), "Extra bytes at the end of class file <Unknown>");
  EXPECT_EQ(format_problem(whole, {.expected_name = "Other"}), "Other (wrong name: p/Sample)");
}

TEST(ClassFile, IgnoresAttributesNewerThanTheFile) {
  ClassBuilder builder;
  builder.version = 52;
  builder.attributes.add(builder.attribute("NestHost", join({1})));
  const Bytes bytes = builder.build();
  const auto file = std::get<ClassFile>(parse_class_file(bytes));
  EXPECT_EQ(nest_host_index(file.pool(), file.attributes), 0);
}

TEST(ClassFile, ListsAnnotationsPastNestedValues) {
  ClassBuilder builder;
  const Bytes key = builder.utf8("value");
  const Bytes nested = join({'[', u2(2), 'e', key, key, '@', builder.utf8("LInner;"), u2(1), key, 's', key});
  builder.attributes.add(builder.attribute(
      "RuntimeVisibleAnnotations", join({u2(3), builder.utf8("LA;"), u2(1), key, nested, builder.utf8("LB;"), u2(0)})));
  const Bytes bytes = builder.build();
  const auto file = std::get<ClassFile>(parse_class_file(bytes));
  EXPECT_EQ(annotation_types(file.pool(), file.attributes), (std::vector<std::string_view>{"LA;", "LB;"}));
}

TEST(Descriptors, AreValidatedAndWalked) {
  constexpr std::string_view kAwkward = "(J[[La)b;D)[I";
  EXPECT_TRUE(is_valid_method_descriptor(kAwkward));
  EXPECT_EQ(parameter_slots(kAwkward), 5);
  EXPECT_EQ(return_descriptor(kAwkward), "[I");
  EXPECT_EQ(source_parameter_list(kAwkward), "long, a)b[][], double");
  for (const std::string_view bad : {"", "(", "()", "(V)V", "(L;)V", "(La.b;)V", "([)V", "()VV", "(La)V"}) {
    EXPECT_FALSE(is_valid_method_descriptor(bad)) << bad;
  }
  EXPECT_TRUE(is_valid_field_descriptor(std::string(255, '[') + 'I'));
  EXPECT_FALSE(is_valid_field_descriptor(std::string(256, '[') + 'I'));
}

TEST(ModifiedUtf8, RoundTripsEveryUnit) {
  std::u16string units;
  for (int unit = 0; unit <= 0xffff; ++unit) units += static_cast<char16_t>(unit);
  const std::string text = encode_modified_utf8(units);
  EXPECT_TRUE(text.starts_with("\xc0\x80\x01"));
  EXPECT_TRUE(is_valid_modified_utf8(text));
  EXPECT_EQ(text.size(), modified_utf8_length(units));
  EXPECT_TRUE(decode_modified_utf8(text) == units);
  EXPECT_FALSE(is_valid_modified_utf8("\xc1\x81"));
  EXPECT_TRUE(is_valid_modified_utf8("\xc1\x81", true));
}

}  // namespace
}  // namespace jarhost::vm::test
