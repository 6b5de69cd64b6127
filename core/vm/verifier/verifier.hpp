// Bytecode verification (JVMS §4.10): by type checking, or by type inference for files without stack maps.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/vm/classfile/class_file.hpp"

namespace jarhost::vm {

// What the verifier asks about other classes, by the names that the verified class's loader knows them by. It never
// asks about an array class, and uses the class file's own name for the verified class, even if that is hidden.
// Each question may load classes. An empty answer means that loading failed and the implementation holds the cause.
class ClassHierarchy {
 public:
  ClassHierarchy() = default;
  ClassHierarchy(const ClassHierarchy&) = delete;
  ClassHierarchy& operator=(const ClassHierarchy&) = delete;
  virtual ~ClassHierarchy() = default;

  virtual std::optional<bool> is_interface(std::string_view name) = 0;
  // The direct superclass's name, which must outlive the verification; "" for java/lang/Object. Asked only when
  // inference merges two types.
  virtual std::optional<std::string_view> superclass_name(std::string_view name) = 0;
  // Whether `name` is `ancestor` or extends it. Loads `ancestor` first.
  virtual std::optional<bool> is_subclass(std::string_view name, std::string_view ancestor) = 0;
  // Whether `owner` names a superclass of the verified class (judged without loading anything), and the field or
  // method that a look-up in it finds is protected and declared in another run-time package.
  virtual bool is_protected_in_other_package(std::string_view owner, std::string_view name,
                                             std::string_view descriptor) = 0;
};

struct VerifyFailure {
  enum class Kind : std::uint8_t {
    Verify,
    ClassFormat,  // A malformed StackMapTable, exception table or local variable table.
    Hierarchy,    // The ClassHierarchy gave no answer; there is no message.
  };
  Kind kind;
  std::string message;
};

// `file` must have passed the format checks. Empty on success.
std::optional<VerifyFailure> verify_class(const ClassFile& file, ClassHierarchy& hierarchy);

}  // namespace jarhost::vm
