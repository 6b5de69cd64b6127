// The register code that bytecode is translated to, declared once. The interpreter runs it and the JIT compiles it.
#pragma once

#include <array>
#include <string_view>

#include "core/vm/base/values.hpp"

namespace jarhost::vm {

// Which struct of code.hpp an instruction is.
enum class Format : u8 { Plain, Immediate, Constant, Branch, Loop, Switch, Field, Static, Type, Call };

// The three letters are the roles of a, b and c. A capital is written and a small letter read: i, j, f, d, a for a
// reference, or x for the kind that the instruction itself records. A dash is no register. Calls also read their list.
// clang-format off
#define JARHOST_OPS(X) /* name, format, roles, may throw or reach a safepoint */ \
  X(MoveI, Plain, "Ii-", false) X(MoveL, Plain, "Jj-", false) X(MoveF, Plain, "Ff-", false)                      \
  X(MoveD, Plain, "Dd-", false) X(MoveA, Plain, "Aa-", false)                                                    \
  X(ConstI, Immediate, "I--", false) X(ConstL, Immediate, "J--", false) X(ConstF, Immediate, "F--", false)       \
  X(ConstD, Immediate, "D--", false) X(ConstNull, Immediate, "A--", false)                                       \
  X(LoadConstant, Constant, "X--", true)                                                                         \
  X(IAdd, Plain, "Iii", false) X(ISub, Plain, "Iii", false) X(IMul, Plain, "Iii", false)                         \
  X(IDiv, Plain, "Iii", true) X(IRem, Plain, "Iii", true) X(INeg, Plain, "Ii-", false)                           \
  X(IAnd, Plain, "Iii", false) X(IOr, Plain, "Iii", false) X(IXor, Plain, "Iii", false)                          \
  X(IShl, Plain, "Iii", false) X(IShr, Plain, "Iii", false) X(IUshr, Plain, "Iii", false)                        \
  X(LAdd, Plain, "Jjj", false) X(LSub, Plain, "Jjj", false) X(LMul, Plain, "Jjj", false)                         \
  X(LDiv, Plain, "Jjj", true) X(LRem, Plain, "Jjj", true) X(LNeg, Plain, "Jj-", false)                           \
  X(LAnd, Plain, "Jjj", false) X(LOr, Plain, "Jjj", false) X(LXor, Plain, "Jjj", false)                          \
  X(LShl, Plain, "Jji", false) X(LShr, Plain, "Jji", false) X(LUshr, Plain, "Jji", false)                        \
  X(FAdd, Plain, "Fff", false) X(FSub, Plain, "Fff", false) X(FMul, Plain, "Fff", false)                         \
  X(FDiv, Plain, "Fff", false) X(FRem, Plain, "Fff", false) X(FNeg, Plain, "Ff-", false)                         \
  X(DAdd, Plain, "Ddd", false) X(DSub, Plain, "Ddd", false) X(DMul, Plain, "Ddd", false)                         \
  X(DDiv, Plain, "Ddd", false) X(DRem, Plain, "Ddd", false) X(DNeg, Plain, "Dd-", false)                         \
  X(IAddImm, Immediate, "Ii-", false) X(IMulImm, Immediate, "Ii-", false) X(IAndImm, Immediate, "Ii-", false)    \
  X(IOrImm, Immediate, "Ii-", false) X(IXorImm, Immediate, "Ii-", false) X(IShlImm, Immediate, "Ii-", false)     \
  X(IShrImm, Immediate, "Ii-", false) X(IUshrImm, Immediate, "Ii-", false)                                       \
  X(LAddImm, Immediate, "Jj-", false) X(LMulImm, Immediate, "Jj-", false) X(LAndImm, Immediate, "Jj-", false)    \
  X(LShlImm, Immediate, "Jj-", false) X(LShrImm, Immediate, "Jj-", false) X(LUshrImm, Immediate, "Jj-", false)   \
  X(I2L, Plain, "Ji-", false) X(I2F, Plain, "Fi-", false) X(I2D, Plain, "Di-", false)                            \
  X(L2I, Plain, "Ij-", false) X(L2F, Plain, "Fj-", false) X(L2D, Plain, "Dj-", false)                            \
  X(F2I, Plain, "If-", false) X(F2L, Plain, "Jf-", false) X(F2D, Plain, "Df-", false)                            \
  X(D2I, Plain, "Id-", false) X(D2L, Plain, "Jd-", false) X(D2F, Plain, "Fd-", false)                            \
  X(I2B, Plain, "Ii-", false) X(I2C, Plain, "Ii-", false) X(I2S, Plain, "Ii-", false)                            \
  X(LCmp, Plain, "Ijj", false) X(FCmpL, Plain, "Iff", false) X(FCmpG, Plain, "Iff", false)                       \
  X(DCmpL, Plain, "Idd", false) X(DCmpG, Plain, "Idd", false)                                                    \
  X(IfEq, Branch, "ii-", false) X(IfNe, Branch, "ii-", false) X(IfLt, Branch, "ii-", false)                      \
  X(IfGe, Branch, "ii-", false) X(IfGt, Branch, "ii-", false) X(IfLe, Branch, "ii-", false)                      \
  X(IfEqImm, Branch, "i--", false) X(IfNeImm, Branch, "i--", false) X(IfLtImm, Branch, "i--", false)             \
  X(IfGeImm, Branch, "i--", false) X(IfGtImm, Branch, "i--", false) X(IfLeImm, Branch, "i--", false)             \
  X(IfSame, Branch, "aa-", false) X(IfNotSame, Branch, "aa-", false)                                             \
  X(IfNull, Branch, "a--", false) X(IfNonNull, Branch, "a--", false)                                             \
  X(Goto, Branch, "---", false) X(Switch, Switch, "i--", false)                                                  \
  X(Loop, Loop, "---", true)     /* Every cycle passes a Loop or a Catch, which both poll. */                    \
  X(Catch, Plain, "A--", true)   /* Starts a landing: takes the pending exception. */                            \
  X(Throw, Plain, "a--", true)                                                                                   \
  X(ReturnVoid, Plain, "---", false) X(ReturnI, Plain, "i--", false) X(ReturnL, Plain, "j--", false)             \
  X(ReturnF, Plain, "f--", false) X(ReturnD, Plain, "d--", false) X(ReturnA, Plain, "a--", false)                \
  X(ArrayLength, Plain, "Ia-", true)                                                                             \
  X(ALoadI, Plain, "Iai", true) X(ALoadL, Plain, "Jai", true) X(ALoadF, Plain, "Fai", true)                      \
  X(ALoadD, Plain, "Dai", true) X(ALoadA, Plain, "Aai", true) X(ALoadB, Plain, "Iai", true)                      \
  X(ALoadC, Plain, "Iai", true) X(ALoadS, Plain, "Iai", true)                                                    \
  X(AStoreI, Plain, "iai", true) X(AStoreL, Plain, "jai", true) X(AStoreF, Plain, "fai", true)                   \
  X(AStoreD, Plain, "dai", true) X(AStoreA, Plain, "aai", true) X(AStoreB, Plain, "iai", true)                   \
  X(AStoreC, Plain, "iai", true) X(AStoreS, Plain, "iai", true)                                                  \
  X(GetField, Field, "Xa-", true) X(PutField, Field, "xa-", true)                                                \
  X(GetStatic, Static, "X--", true) X(PutStatic, Static, "x--", true)                                            \
  X(New, Type, "A--", true) X(NewArray, Type, "Ai-", true) X(NewMultiArray, Call, "X--", true)                   \
  X(CheckCast, Type, "-a-", true) X(InstanceOf, Type, "Ia-", true)                                               \
  X(MonitorEnter, Plain, "a--", true) X(MonitorExit, Plain, "a--", true)                                         \
  X(InvokeVirtual, Call, "X--", true) X(InvokeSpecial, Call, "X--", true) X(InvokeStatic, Call, "X--", true)     \
  X(InvokeInterface, Call, "X--", true) X(InvokeDynamic, Call, "X--", true)

// What Insn::handler may be besides the op itself.
#define JARHOST_QUICK_FORMS(X)                                                                                   \
  X(Link) /* Not linked yet, and so never run. */                                                                \
  X(CallDirect)       /* `method` itself; there is no receiver. */                                               \
  X(CallChecked)      /* `method` itself, after a null check. */                                                 \
  X(CallVirtual)      /* Through the vtable. */                                                                  \
  X(CallInterface)    /* By selection; the receiver must implement `named`. */                                   \
  X(CallSpecialChecked) /* `method` itself; the receiver must implement `named`. */                              \
  X(CallLinked)       /* `method` is a static invoker, which takes *appendix, if there is one, last. */          \
  X(CallBasic)        /* MethodHandle.invokeBasic. */                                                            \
  X(CallLinkToStatic) X(CallLinkToSpecial) X(CallLinkToVirtual) /* The last is linkToInterface too. */           \
  X(CallEmpty)        /* CallChecked of a method that does nothing, or of Object's constructor. */               \
  X(GetField8) X(GetFieldChar) X(GetFieldShort) X(GetField32) X(GetField64)                                      \
  X(PutField8) X(PutField16) X(PutField32) X(PutField64) X(PutFieldRef)                                          \
  X(GetStatic32) X(LoadObject) X(GotoLoop)
// clang-format on

#define JARHOST_OP_ENUMERATOR(name, ...) name,
#define JARHOST_FORM_ENUMERATOR(name) name,
enum class Op : u8 { JARHOST_OPS(JARHOST_OP_ENUMERATOR) JARHOST_QUICK_FORMS(JARHOST_FORM_ENUMERATOR) };
#undef JARHOST_OP_ENUMERATOR
#undef JARHOST_FORM_ENUMERATOR

struct OpInfo {
  std::string_view name;
  Format format;
  std::string_view roles;
  bool may_throw;
};

#define JARHOST_OP_INFO(name, format, roles, may_throw) OpInfo{#name, Format::format, roles, may_throw},
inline constexpr OpInfo kOpInfo[]{JARHOST_OPS(JARHOST_OP_INFO)};
#undef JARHOST_OP_INFO

constexpr const OpInfo& op_info(Op op) { return kOpInfo[static_cast<std::size_t>(op)]; }

constexpr bool is_return(Op op) { return op >= Op::ReturnVoid && op <= Op::ReturnA; }
constexpr bool falls_through(Op op) { return op != Op::Goto && op != Op::Switch && op != Op::Throw && !is_return(op); }

}  // namespace jarhost::vm
