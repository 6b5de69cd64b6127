// libFuzzer's entry point for every parser that is written here. JARHOST_FUZZ names the target. A parser may refuse its
// input in the way it documents; anything else that it does about it is a fault.
#include <algorithm>
#include <cstdlib>
#include <map>

#include "core/host/error.hpp"
#include "core/host/jars/manifest.hpp"
#include "core/host/jars/services.hpp"
#include "core/vm/classfile/bytecode.hpp"
#include "core/vm/classfile/class_file.hpp"
#include "core/vm/classfile/descriptors.hpp"
#include "core/vm/classfile/modified_utf8.hpp"
#include "core/vm/classfile/null_pointer_message.hpp"
#include "core/vm/verifier/verifier.hpp"
#include "http/message.hpp"
#include "http/multipart.hpp"

namespace jarhost {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

// Says yes to everything, so that verification goes as deep as it can.
class ObligingHierarchy final : public vm::ClassHierarchy {
 public:
  std::optional<bool> is_interface(std::string_view name) override { return name.ends_with("able"); }
  std::optional<std::string_view> superclass_name(std::string_view name) override {
    return name == "java/lang/Object" ? "" : "java/lang/Object";
  }
  std::optional<bool> is_subclass(std::string_view /*name*/, std::string_view /*ancestor*/) override { return true; }
  bool is_protected_in_other_package(std::string_view /*owner*/, std::string_view name,
                                     std::string_view /*descriptor*/) override {
    return name == "clone";
  }
};

// The VM reads a class that has passed without checking again.
void read_verified_method(const vm::ConstantPoolView& pool, const vm::MemberInfo& method) {
  vm::annotation_types(pool, method.attributes);
  vm::generic_signature(pool, method.attributes);
  const auto code = vm::code_attribute(pool, method.attributes);
  if (!code) return;
  for (std::uint32_t bci = 0; bci < code->bytes.size(); bci = vm::decode_instruction(code->bytes, bci).next_bci()) {
    require(vm::try_decode_instruction(code->bytes, bci).has_value());
    if (bci > 32) continue;
    vm::line_number(pool, *code, bci);
    vm::null_pointer_message(pool, *code, pool.utf8(method.descriptor_index), (method.flags & vm::kAccStatic) != 0,
                             bci);
  }
}

void fuzz_class_file(std::string_view input) {
  const auto parsed = vm::parse_class_file({reinterpret_cast<const std::uint8_t*>(input.data()), input.size()});
  const auto* file = std::get_if<vm::ClassFile>(&parsed);
  if (file == nullptr) return;
  const vm::ConstantPoolView pool = file->pool();
  vm::record_components(pool, file->attributes);
  vm::source_file(pool, file->attributes);
  for (const std::uint16_t member : vm::nest_members(pool, file->attributes)) require(!pool.class_name(member).empty());
  ObligingHierarchy hierarchy;
  if (vm::verify_class(*file, hierarchy)) return;
  for (const vm::MemberInfo& method : file->methods) read_verified_method(pool, method);
}

void fuzz_descriptor(std::string_view input) {
  const std::u16string units = vm::decode_modified_utf8(input);
  if (vm::is_valid_modified_utf8(input)) require(vm::encode_modified_utf8(units) == input);
  if (vm::is_valid_field_descriptor(input))
    require(vm::first_descriptor(input) == input && !vm::source_type_name(input).empty());
  if (!vm::is_valid_method_descriptor(input)) return;
  std::string again = "(";
  for (const std::string_view parameter : vm::Parameters{input}) again += parameter;
  require(again.append(")").append(vm::return_descriptor(input)) == input);
}

void fuzz_manifest(std::string_view input) {
  const host::Manifest manifest{input};
  require(manifest.find("Class-Path") == manifest.find("CLASS-PATH"));
}

void fuzz_services(std::string_view input) {
  std::vector<std::string> providers;
  try {
    host::parse_services(input, "the input", providers);
  } catch (const host::Error&) {
    return;
  }
  for (const std::string& provider : providers) {
    require(!provider.empty() && provider.find_first_of("# \t\r\n") == std::string::npos);
    require(std::ranges::count(providers, provider) == 1);
  }
}

std::optional<std::string> file_in_form(std::string_view body, std::size_t piece_size) {
  std::string file;
  try {
    http::FormFileReader reader{"multipart/form-data; boundary=b", "f", [&](std::string_view bytes) { file += bytes; }};
    for (std::size_t at = 0; at < body.size(); at += piece_size) reader.feed(body.substr(at, piece_size));
    return reader.finish() + '/' + file;
  } catch (const http::Refusal&) {
    return std::nullopt;
  }
}

// How the bytes are cut up on the way must not matter.
void fuzz_multipart(std::string_view input) { require(file_in_form(input, input.size()) == file_in_form(input, 3)); }

}  // namespace
}  // namespace jarhost

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace jarhost;
  static const auto target =
      std::map<std::string_view, void (*)(std::string_view)>{
          {"class-file", fuzz_class_file}, {"descriptor", fuzz_descriptor}, {"manifest", fuzz_manifest},
          {"services", fuzz_services},     {"multipart", fuzz_multipart},
      }
          .at(std::getenv("JARHOST_FUZZ"));
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
