// Hand-made methods. Real libraries, and mutations of real classes, go through the whole VM in tests/java.
#include "core/vm/verifier/verifier.hpp"

#include <gtest/gtest.h>

#include "tests/unit/vm/class_builder.hpp"

namespace jarhost::vm::test {
namespace {

using enum Opcode;

// q/Base has the subclasses p/Sample and p/Sibling, and the protected member `secret`. q/Face is an interface.
class SmallHierarchy final : public ClassHierarchy {
 public:
  std::optional<bool> is_interface(std::string_view name) override {
    if (!superclass_name(name)) return std::nullopt;
    return name == "q/Face";
  }
  std::optional<std::string_view> superclass_name(std::string_view name) override {
    if (name == "Missing") return std::nullopt;
    if (name == "java/lang/Object") return "";
    return name.starts_with("p/") ? "q/Base" : "java/lang/Object";
  }
  std::optional<bool> is_subclass(std::string_view name, std::string_view ancestor) override {
    for (std::optional<std::string_view> at = name; at; at = superclass_name(*at)) {
      if (*at == ancestor || at->empty()) return !at->empty();
    }
    return std::nullopt;
  }
  bool is_protected_in_other_package(std::string_view owner, std::string_view name,
                                     std::string_view /*descriptor*/) override {
    return owner == "q/Base" && name == "secret";
  }
};

class Verifier : public testing::Test {
 protected:
  // The first line of the failure's message.
  std::string verdict(const MethodShape& shape, int version = kNewestClassVersion) const {
    ClassBuilder builder = pool;
    builder.version = version;
    builder.super_name = "q/Base";
    builder.method(shape);
    const Bytes bytes = builder.build();
    SmallHierarchy hierarchy;
    const auto failure = verify_class(std::get<ClassFile>(parse_class_file(bytes)), hierarchy);
    if (!failure) return "ok";
    if (failure->kind == VerifyFailure::Kind::Hierarchy) return "load failed";
    return failure->message.substr(0, failure->message.find('\n'));
  }

  ClassBuilder pool;
};

TEST_F(Verifier, BothMethodsShareTheInstructionRules) {
  const Bytes base_init = pool.member("q/Base", "<init>", "()V");
  const Bytes secret = pool.member("q/Base", "secret", "I");
  const std::pair<std::string_view, MethodShape> cases[]{
      {"ok", {.descriptor = "()J", .code = join({Iconst0, Lconst1, Dup2X1, Lreturn})}},
      {"Operand stack underflow", {.code = join({Pop, Return})}},
      {"Operand stack overflow", {.max_stack = 1, .code = join({Lconst0, Return})}},
      {"Bad type on operand stack", {.code = join({Lconst0, Swap, Return})}},
      {"Bad type on operand stack", {.code = join({Iconst0, Arraylength, Return})}},
      {"Bad type on operand stack", {.descriptor = "([I)V", .code = join({Aload0, Iconst0, Aaload, Return})}},
      {"Bad local variable type", {.code = join({Lconst0, Lstore0, Iconst0, Istore1, Lload0, Return})}},
      {"Illegal local variable number", {.code = join({Lconst0, Lstore3, Return})}},
      {"Illegal target of jump or branch", {.code = join({Goto, u2(1)})}},
      {"Bad instruction", {.code = join({Return, 0xff})}},
      {"Illegal type at constant pool entry 999 in class p.Sample", {.code = join({Return, LdcW, u2(999)})}},
      {"Bad return type", {.descriptor = "(Lq/Base;)Lp/Sample;", .code = join({Aload0, Areturn})}},
      {"Bad return type", {.descriptor = "([I)Lq/Face;", .code = join({Aload0, Areturn})}},
      {"ok", {.descriptor = "([[Lp/Sample;)[[Lq/Base;", .code = join({Aload0, Areturn})}},
      {"ok", {.descriptor = "(LMissing;)Lq/Face;", .code = join({Aload0, Areturn})}},
      {"load failed", {.descriptor = "(LMissing;)Lq/Base;", .code = join({Aload0, Areturn})}},
      {"ok", {.name = "<init>", .flags = 0, .code = join({Aload0, Invokespecial, base_init, Return})}},
      {"Constructor must call super() or this() before return", {.name = "<init>", .flags = 0, .code = join({Return})}},
      {"Bad type on operand stack", {.code = join({New, pool.klass("q/Base"), Athrow})}},
      {"Call to wrong <init> method", {.code = join({New, pool.klass("p/Sample"), Invokespecial, base_init, Return})}},
      {"ok", {.descriptor = "(Lp/Sample;)I", .code = join({Aload0, Getfield, secret, Ireturn})}},
      {"Bad access to protected data in getfield",
       {.descriptor = "(Lp/Sibling;)I", .code = join({Aload0, Getfield, secret, Ireturn})}},
  };
  for (const auto& [expected, shape] : cases) {
    for (const int version : {49, 61})
      EXPECT_EQ(verdict(shape, version), expected) << testing::PrintToString(shape.code);
  }
}

TEST_F(Verifier, ChecksStackMapsAndFallsBackOnlyAtVersion50) {
  MethodShape shape{.descriptor = "(I)V", .code = join({Iload0, Ifeq, u2(3), Return})};
  EXPECT_EQ(verdict(shape), "Expecting a stackmap frame at branch target 4");
  EXPECT_EQ(verdict(shape, 50), "ok");
  shape.stack_map = join({u2(1), 4});
  EXPECT_EQ(verdict(shape), "ok");
  shape.stack_map = join({u2(1), 252, u2(4), 1});
  EXPECT_EQ(verdict(shape), "Inconsistent stackmap frames at branch target 4");
  shape.stack_map = join({u2(2), 4});
  EXPECT_TRUE(verdict(shape).starts_with("StackMapTable format error"));
  EXPECT_EQ(verdict({.code = join({Nop})}), "Control flow falls through code end");
}

TEST_F(Verifier, AHandlerSeesEveryStoreInItsRange) {
  const MethodShape shape{.descriptor = "(I)I",
                          .code = join({Fconst0, Fstore0, Iconst0, Ireturn, Iload0, Ireturn}),
                          .handler = join({u2(0), u2(3), u2(4), u2(0)}),
                          .stack_map = join({u2(1), 64 + 4, 7, pool.klass("java/lang/Throwable")})};
  EXPECT_EQ(verdict(shape), "Stack map does not match the one at exception handler 4");
  EXPECT_EQ(verdict(shape, 49), "Bad local variable type");
}

TEST_F(Verifier, InferenceMergesToTheCommonSuperclass) {
  const Bytes code = join({Aload0, Ifnull, u2(7), Aload0, Goto, u2(4), Aload1, Areturn});
  EXPECT_EQ(verdict({.descriptor = "([Lp/Sample;[Lp/Sibling;)[Lq/Base;", .code = code}, 49), "ok");
  EXPECT_EQ(verdict({.descriptor = "(Lp/Sample;Lp/Sibling;)Lp/Sample;", .code = code}, 49), "Bad return type");
}

TEST_F(Verifier, SubroutinesKeepTheLocalsThatTheyDoNotWrite) {
  const auto calls = [](const Bytes& subroutine) {
    return join(
        {Iconst0, Istore0, Jsr, u2(13), Iload0, Pop, Fconst0, Fstore0, Jsr, u2(6), Fload0, Pop, Return, subroutine});
  };
  EXPECT_EQ(verdict({.code = calls(join({Astore1, Ret, 1}))}, 49), "ok");
  EXPECT_EQ(verdict({.code = calls(join({Astore1, Iconst0, Istore0, Ret, 1}))}, 49), "Bad local variable type");
  EXPECT_EQ(verdict({.code = calls(join({Astore1, Ret, 0}))}, 49), "Register does not contain return address");
  EXPECT_EQ(verdict({.code = calls(join({Astore1, Jsr, u2(-1), Return}))}, 49), "Recursive call to jsr entry");
  EXPECT_EQ(verdict({.code = join({Jsr, u2(5), Ret, 1, Astore1, Ret, 1})}, 49), "Illegal return from subroutine");
  EXPECT_EQ(verdict({.code = calls(join({Astore1, Ret, 1}))}), "Bad instruction");
}

TEST_F(Verifier, RefusesAMethodThatWouldNeedGigabytes) {
  constexpr int kMany = 60'000;
  const Bytes first = join({255, u2(0), u2(kMany), Bytes(kMany, 0), u2(0)});
  const MethodShape shape{.max_locals = kMany,
                          .code = Bytes(kMany, static_cast<int>(Return)),
                          .stack_map = join({u2(kMany), first, Bytes(kMany - 1, 0)})};
  EXPECT_EQ(verdict(shape), "Method is too large to verify");
}

}  // namespace
}  // namespace jarhost::vm::test
