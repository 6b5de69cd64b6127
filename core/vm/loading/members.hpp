// Fields and methods. They live in their class's arena, and their names are views into its class file.
#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "core/vm/base/values.hpp"
#include "core/vm/classfile/access_flags.hpp"
#include "core/vm/classfile/attributes.hpp"
#include "core/vm/classfile/descriptors.hpp"

namespace jarhost::vm {

struct Code;
struct Insn;
struct Thread;

// What a member's flags do not say. Annotations count only in the JDK's own classes.
enum MemberTrait : u16 {
  kInjected = 1 << 0,  // A field that the VM adds, unseen by Java.
  kStable = 1 << 1,
  kHiddenFrame = 1 << 2,  // Left out of stack traces.
  kCallerSensitive = 1 << 3,
  kForceInline = 1 << 4,
  kDontInline = 1 << 5,
  kCompiledLambdaForm = 1 << 6,
  kSignaturePolymorphic = 1 << 7,
  kScoped = 1 << 8,
  kIntrinsicCandidate = 1 << 9,
  kReservedStackAccess = 1 << 10,
};

// Equal names and descriptors have equal keys, so most comparisons end here.
u32 member_key(std::string_view name, std::string_view descriptor);

struct Member {
  Class* holder = nullptr;
  std::string_view name;
  std::string_view descriptor;
  Attributes attributes;
  u32 key = 0;
  u16 flags = 0;
  u16 traits = 0;
  u16 index = 0;  // Among its class's fields or methods, in class-file order.

  [[nodiscard]] bool is(u16 any_flag) const { return (flags & any_flag) != 0; }
  [[nodiscard]] bool has(MemberTrait trait) const { return (traits & trait) != 0; }
  [[nodiscard]] bool is_static() const { return is(kAccStatic); }
  [[nodiscard]] bool matches(u32 other_key, std::string_view other_name, std::string_view other_descriptor) const {
    return key == other_key && name == other_name && descriptor == other_descriptor;
  }
  [[nodiscard]] bool matches(const Member& other) const { return matches(other.key, other.name, other.descriptor); }
};

struct Field : Member {
  Kind kind = Kind::Void;
  u32 offset = 0;  // In an instance or, for a static field, in the holder's mirror.
};

// A method that the VM implements. It runs without leaving Java state, and may raise. The collector updates the
// references among `arguments`.
using Builtin = Slot (*)(Thread& thread, Slot* arguments);

inline constexpr i32 kNoVtableIndex = -1;

struct Method : Member {
  u8 argument_count = 0;  // One for each argument of any kind, and one for the receiver.
  Kind result = Kind::Void;
  i32 vtable_index =
      kNoVtableIndex;  // Only methods of classes have one, and only if they override or can be overridden.

  // The interpreter enters `start` directly while this stays positive, and else looks at the method afresh.
  i32 countdown = 0;
  u32 frame_size = 0;  // In bytes, with the Frame header.
  Insn* start = nullptr;
  std::atomic<Code*> code = nullptr;  // Null until the first call.

  Builtin builtin = nullptr;  // Set when the class is linked; takes the place of native code or bytecode.
  std::atomic<void*> native_code = nullptr;  // A JNI function.
  std::atomic<void*> native_call = nullptr;  // What core/vm/jni has prepared for calling it.

  // Where compiled callers jump: the method's compiled code, or the JIT's bridge to the interpreter.
  std::atomic<const void*> entry = nullptr;
  std::atomic<void*> compiled = nullptr;  // The JIT's record of the code that is fit to enter, if any.

  [[nodiscard]] bool is_constructor() const { return name == "<init>"; }
  [[nodiscard]] bool is_class_initializer() const { return name == "<clinit>"; }

  // Calls `visit(position, kind)` for the receiver and each argument.
  template <class Visit>
  void for_each_argument(Visit visit) const {
    unsigned position = 0;
    if (!is_static()) visit(position++, Kind::Reference);
    for (const std::string_view parameter : Parameters{descriptor}) visit(position++, kind_of(parameter[0]));
  }
};

// Names a method without pointing into an arena, for jmethodIDs, method handles and stack traces. Whoever holds one
// must keep the class alive.
enum class MethodId : u64 { None = 0 };

inline MethodId id_of(const Method& method) {
  return MethodId{static_cast<u64>(method.index) << 32 | static_cast<u32>(id_of(method.holder))};
}
inline Class& holder_of(MethodId id) { return *class_at(ClassId{static_cast<u32>(id)}); }

// As HotSpot's messages have it: "int java.lang.String.indexOf(int, int)".
std::string describe_method(std::string_view class_name, std::string_view name, std::string_view descriptor);
std::string describe(const Method& method);

}  // namespace jarhost::vm
