#include "core/vm/classfile/class_file.hpp"

#include <limits>

#include <fmt/core.h>

#include "core/vm/classfile/byte_reader.hpp"
#include "core/vm/classfile/format_checker.hpp"

namespace jarhost::vm {
namespace {

constexpr std::uint32_t kClassFileMagic = 0xcafebabe;
constexpr std::uint16_t kPreviewMinorVersion = 0xffff;

// Empty when this VM can run the version.
std::string version_problem(const ClassFile& file, std::string_view name, bool enable_preview) {
  const std::uint16_t major = file.major_version;
  const std::uint16_t minor = file.minor_version;
  if (major >= kOldestClassVersion && major <= kNewestClassVersion && (major < 56 || minor == 0)) return {};
  const std::string version = fmt::format("(class file version {}.{})", major, minor);
  if (major < kOldestClassVersion)
    return fmt::format("{} {} was compiled with an invalid major version", name, version);
  if (major > kNewestClassVersion) {
    return fmt::format(
        "{} has been compiled by a more recent version of the Java Runtime {}, this version of the Java "
        "Runtime only recognizes class file versions up to {}.0",
        name, version, kNewestClassVersion);
  }
  if (minor != kPreviewMinorVersion)
    return fmt::format("{} {} was compiled with an invalid non-zero minor version", name, version);
  if (major != kNewestClassVersion) {
    return fmt::format(
        "{} {} was compiled with preview features that are unsupported. This version of the Java Runtime "
        "only recognizes preview features for class file version {}.{}",
        name, version, kNewestClassVersion, minor);
  }
  if (enable_preview) return {};
  return fmt::format("Preview features are not enabled for {} {}. Try running with '--enable-preview'", name, version);
}

// Finds where each table and constant lies, and judges nothing else.
class TableReader {
 public:
  TableReader(ClassFile& file, std::string_view name) : file_(file), name_(name), reader_(file.bytes) {}

  void read_version() {
    if (const std::uint32_t magic = reader_.u4(); magic != kClassFileMagic) fail("Incompatible magic value {}", magic);
    file_.minor_version = reader_.u2();
    file_.major_version = reader_.u2();
  }

  void read_tables() {
    read_constants();
    const std::uint16_t flags = reader_.u2();
    FormatChecker{file_, name_}.check_not_module(flags);
    file_.flags = flags & kClassFlagMask;
    if (file_.is_interface() && file_.major_version < 50) file_.flags |= kAccAbstract;
    file_.this_class = reader_.u2();
    file_.super_class = reader_.u2();
    file_.interfaces = reader_.rows<std::uint16_t>();
    read_members(file_.fields, kFieldFlagMask);
    read_members(file_.methods, kMethodFlagMask);
    for (MemberInfo& method : file_.methods) drop_initialiser_flags(method);
    file_.attributes = reader_.attributes();
    if (!reader_.at_end()) {
      throw ClassFileError{ClassFileError::Kind::ClassFormat,
                           fmt::format("Extra bytes at the end of class file {}", name_)};
    }
  }

 private:
  [[noreturn]] void fail(fmt::format_string<std::size_t> problem, std::size_t number) const {
    FormatChecker{file_, name_}.fail(problem, +number);
  }

  void read_constants() {
    std::vector<std::uint32_t>& offsets = file_.constant_offsets;
    offsets.resize(reader_.u2());
    if (offsets.empty()) fail("Illegal constant pool size {}", 0);
    for (std::size_t index = 1; index < offsets.size(); ++index) {
      offsets[index] = static_cast<std::uint32_t>(reader_.position() - file_.bytes.data());
      const std::uint8_t tag = reader_.u1();
      switch (ConstantTag{tag}) {
        case ConstantTag::Utf8: reader_.take(reader_.u2()); break;
        case ConstantTag::Class:
        case ConstantTag::String:
        case ConstantTag::MethodType:
        case ConstantTag::Module:
        case ConstantTag::Package: reader_.take(2); break;
        case ConstantTag::MethodHandle: reader_.take(3); break;
        case ConstantTag::Integer:
        case ConstantTag::Float:
        case ConstantTag::Fieldref:
        case ConstantTag::Methodref:
        case ConstantTag::InterfaceMethodref:
        case ConstantTag::NameAndType:
        case ConstantTag::Dynamic:
        case ConstantTag::InvokeDynamic: reader_.take(4); break;
        case ConstantTag::Long:
        case ConstantTag::Double:
          reader_.take(8);
          if (++index == offsets.size()) fail("Invalid constant pool entry {}", index - 1);
          break;
        default: fail("Unknown constant tag {}", tag);
      }
    }
  }

  void read_members(std::vector<MemberInfo>& members, std::uint16_t flag_mask) {
    members.resize(reader_.u2());
    for (MemberInfo& member : members) {
      member = {static_cast<std::uint16_t>(reader_.u2() & flag_mask), reader_.u2(), reader_.u2(), reader_.attributes()};
    }
  }

  // JVMS §4.6: a class initialiser's flags are ignored, but for ACC_STATIC from version 51.
  void drop_initialiser_flags(MemberInfo& method) const {
    const ConstantPoolView pool = file_.pool();
    if (pool.tag(method.name_index) != ConstantTag::Utf8 || pool.utf8(method.name_index) != "<clinit>") return;
    method.flags = file_.major_version < 51 ? kAccStatic : method.flags & kAccStatic;
  }

  ClassFile& file_;
  std::string_view name_;
  ByteReader reader_;
};

}  // namespace

std::variant<ClassFile, ClassFileError> parse_class_file(std::span<const std::uint8_t> bytes,
                                                         const ParseOptions& options) {
  using Kind = ClassFileError::Kind;
  const std::string_view name = options.expected_name.empty() ? "<Unknown>" : options.expected_name;
  if (bytes.size() > std::numeric_limits<std::uint32_t>::max()) {
    return ClassFileError{Kind::ClassFormat, fmt::format("Class file {} is larger than 4 GiB", name)};
  }
  ClassFile file;
  file.bytes = bytes;
  try {
    TableReader reader{file, name};
    reader.read_version();
    if (std::string problem = version_problem(file, name, options.enable_preview); !problem.empty()) {
      return ClassFileError{Kind::UnsupportedClassVersion, std::move(problem)};
    }
    reader.read_tables();
    if (!options.trusted) FormatChecker{file, name}.check();
  } catch (const ByteReader::Truncated&) {
    return ClassFileError{Kind::ClassFormat, "Truncated class file"};
  } catch (ClassFileError& error) {
    return std::move(error);
  }
  if (!options.expected_name.empty() && file.name() != name) {
    return ClassFileError{Kind::NoClassDefFound, fmt::format("{} (wrong name: {})", name, file.name())};
  }
  return file;
}

}  // namespace jarhost::vm
