#include "core/vm/verifier/verifier.hpp"

#include "core/vm/verifier/checked_method.hpp"

namespace jarhost::vm {
namespace {

constexpr std::uint16_t kFirstVersionWithStackMaps = 50;

std::optional<VerifyFailure> verify_methods(const ClassFile& file, ClassHierarchy& hierarchy,
                                            void (*verify)(verifier::CheckedMethod&)) {
  try {
    verifier::TypeSystem types{file, hierarchy};
    for (const MemberInfo& member : file.methods) {
      const std::optional<CodeAttribute> code = code_attribute(file.pool(), member.attributes);
      if (!code) continue;
      verifier::CheckedMethod method{file, member, *code, types};
      verify(method);
    }
  } catch (VerifyFailure& failure) {
    return std::move(failure);
  }
  return std::nullopt;
}

}  // namespace

std::optional<VerifyFailure> verify_class(const ClassFile& file, ClassHierarchy& hierarchy) {
  if (file.major_version >= kFirstVersionWithStackMaps) {
    std::optional<VerifyFailure> failure = verify_methods(file, hierarchy, verifier::verify_by_type_checking);
    // JVMS §4.10: only version 50 may fall back.
    const bool falls_back =
        file.major_version == kFirstVersionWithStackMaps && failure && failure->kind != VerifyFailure::Kind::Hierarchy;
    if (!falls_back) return failure;
  }
  return verify_methods(file, hierarchy, verifier::verify_by_type_inference);
}

}  // namespace jarhost::vm
