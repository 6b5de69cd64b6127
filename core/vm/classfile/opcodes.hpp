// The instruction set of JVMS chapter 6, declared once.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace jarhost::vm {

// What follows the opcode byte.
enum class Operands : std::uint8_t {
  None,
  ImplicitLocal,
  Local,
  Byte,
  Short,
  Constant8,
  Constant16,
  Increment,
  Branch16,
  Branch32,
  TableSwitch,
  LookupSwitch,
  InterfaceCall,
  DynamicCall,
  MultiArray,
  Wide,
};

inline constexpr std::uint8_t kMayThrow = 1;
inline constexpr std::uint8_t kBranches = 2;  // Has one explicit target; switches are told by their operands.
inline constexpr std::uint8_t kEndsFlow = 4;  // Never falls through to the next instruction.
inline constexpr std::uint8_t kReturns = 8;
inline constexpr std::uint8_t kInvokes = 16;
inline constexpr std::uint8_t kLoadsLocal = 32;
inline constexpr std::uint8_t kStoresLocal = 64;
inline constexpr std::uint8_t kVariableEffect = 128;  // The row's pops and pushes do not tell the whole effect.

// Pops and pushes list values from the deepest to the top: I, J, F, D, A for a reference, R for a return address.
// clang-format off
#define JARHOST_OPCODES(X) /* name, byte, mnemonic, operands, pops, pushes, flags */ \
  X(Nop,             0x00, "nop",             None,          "",    "",  0) \
  X(AconstNull,      0x01, "aconst_null",     None,          "",    "A", 0) \
  X(IconstM1,        0x02, "iconst_m1",       None,          "",    "I", 0) \
  X(Iconst0,         0x03, "iconst_0",        None,          "",    "I", 0) \
  X(Iconst1,         0x04, "iconst_1",        None,          "",    "I", 0) \
  X(Iconst2,         0x05, "iconst_2",        None,          "",    "I", 0) \
  X(Iconst3,         0x06, "iconst_3",        None,          "",    "I", 0) \
  X(Iconst4,         0x07, "iconst_4",        None,          "",    "I", 0) \
  X(Iconst5,         0x08, "iconst_5",        None,          "",    "I", 0) \
  X(Lconst0,         0x09, "lconst_0",        None,          "",    "J", 0) \
  X(Lconst1,         0x0a, "lconst_1",        None,          "",    "J", 0) \
  X(Fconst0,         0x0b, "fconst_0",        None,          "",    "F", 0) \
  X(Fconst1,         0x0c, "fconst_1",        None,          "",    "F", 0) \
  X(Fconst2,         0x0d, "fconst_2",        None,          "",    "F", 0) \
  X(Dconst0,         0x0e, "dconst_0",        None,          "",    "D", 0) \
  X(Dconst1,         0x0f, "dconst_1",        None,          "",    "D", 0) \
  X(Bipush,          0x10, "bipush",          Byte,          "",    "I", 0) \
  X(Sipush,          0x11, "sipush",          Short,         "",    "I", 0) \
  X(Ldc,             0x12, "ldc",             Constant8,     "",    "",  kMayThrow | kVariableEffect) \
  X(LdcW,            0x13, "ldc_w",           Constant16,    "",    "",  kMayThrow | kVariableEffect) \
  X(Ldc2W,           0x14, "ldc2_w",          Constant16,    "",    "",  kMayThrow | kVariableEffect) \
  X(Iload,           0x15, "iload",           Local,         "",    "I", kLoadsLocal) \
  X(Lload,           0x16, "lload",           Local,         "",    "J", kLoadsLocal) \
  X(Fload,           0x17, "fload",           Local,         "",    "F", kLoadsLocal) \
  X(Dload,           0x18, "dload",           Local,         "",    "D", kLoadsLocal) \
  X(Aload,           0x19, "aload",           Local,         "",    "A", kLoadsLocal) \
  X(Iload0,          0x1a, "iload_0",         ImplicitLocal, "",    "I", kLoadsLocal) \
  X(Iload1,          0x1b, "iload_1",         ImplicitLocal, "",    "I", kLoadsLocal) \
  X(Iload2,          0x1c, "iload_2",         ImplicitLocal, "",    "I", kLoadsLocal) \
  X(Iload3,          0x1d, "iload_3",         ImplicitLocal, "",    "I", kLoadsLocal) \
  X(Lload0,          0x1e, "lload_0",         ImplicitLocal, "",    "J", kLoadsLocal) \
  X(Lload1,          0x1f, "lload_1",         ImplicitLocal, "",    "J", kLoadsLocal) \
  X(Lload2,          0x20, "lload_2",         ImplicitLocal, "",    "J", kLoadsLocal) \
  X(Lload3,          0x21, "lload_3",         ImplicitLocal, "",    "J", kLoadsLocal) \
  X(Fload0,          0x22, "fload_0",         ImplicitLocal, "",    "F", kLoadsLocal) \
  X(Fload1,          0x23, "fload_1",         ImplicitLocal, "",    "F", kLoadsLocal) \
  X(Fload2,          0x24, "fload_2",         ImplicitLocal, "",    "F", kLoadsLocal) \
  X(Fload3,          0x25, "fload_3",         ImplicitLocal, "",    "F", kLoadsLocal) \
  X(Dload0,          0x26, "dload_0",         ImplicitLocal, "",    "D", kLoadsLocal) \
  X(Dload1,          0x27, "dload_1",         ImplicitLocal, "",    "D", kLoadsLocal) \
  X(Dload2,          0x28, "dload_2",         ImplicitLocal, "",    "D", kLoadsLocal) \
  X(Dload3,          0x29, "dload_3",         ImplicitLocal, "",    "D", kLoadsLocal) \
  X(Aload0,          0x2a, "aload_0",         ImplicitLocal, "",    "A", kLoadsLocal) \
  X(Aload1,          0x2b, "aload_1",         ImplicitLocal, "",    "A", kLoadsLocal) \
  X(Aload2,          0x2c, "aload_2",         ImplicitLocal, "",    "A", kLoadsLocal) \
  X(Aload3,          0x2d, "aload_3",         ImplicitLocal, "",    "A", kLoadsLocal) \
  X(Iaload,          0x2e, "iaload",          None,          "AI",  "I", kMayThrow) \
  X(Laload,          0x2f, "laload",          None,          "AI",  "J", kMayThrow) \
  X(Faload,          0x30, "faload",          None,          "AI",  "F", kMayThrow) \
  X(Daload,          0x31, "daload",          None,          "AI",  "D", kMayThrow) \
  X(Aaload,          0x32, "aaload",          None,          "AI",  "A", kMayThrow) \
  X(Baload,          0x33, "baload",          None,          "AI",  "I", kMayThrow) \
  X(Caload,          0x34, "caload",          None,          "AI",  "I", kMayThrow) \
  X(Saload,          0x35, "saload",          None,          "AI",  "I", kMayThrow) \
  X(Istore,          0x36, "istore",          Local,         "I",   "",  kStoresLocal) \
  X(Lstore,          0x37, "lstore",          Local,         "J",   "",  kStoresLocal) \
  X(Fstore,          0x38, "fstore",          Local,         "F",   "",  kStoresLocal) \
  X(Dstore,          0x39, "dstore",          Local,         "D",   "",  kStoresLocal) \
  X(Astore,          0x3a, "astore",          Local,         "A",   "",  kStoresLocal) \
  X(Istore0,         0x3b, "istore_0",        ImplicitLocal, "I",   "",  kStoresLocal) \
  X(Istore1,         0x3c, "istore_1",        ImplicitLocal, "I",   "",  kStoresLocal) \
  X(Istore2,         0x3d, "istore_2",        ImplicitLocal, "I",   "",  kStoresLocal) \
  X(Istore3,         0x3e, "istore_3",        ImplicitLocal, "I",   "",  kStoresLocal) \
  X(Lstore0,         0x3f, "lstore_0",        ImplicitLocal, "J",   "",  kStoresLocal) \
  X(Lstore1,         0x40, "lstore_1",        ImplicitLocal, "J",   "",  kStoresLocal) \
  X(Lstore2,         0x41, "lstore_2",        ImplicitLocal, "J",   "",  kStoresLocal) \
  X(Lstore3,         0x42, "lstore_3",        ImplicitLocal, "J",   "",  kStoresLocal) \
  X(Fstore0,         0x43, "fstore_0",        ImplicitLocal, "F",   "",  kStoresLocal) \
  X(Fstore1,         0x44, "fstore_1",        ImplicitLocal, "F",   "",  kStoresLocal) \
  X(Fstore2,         0x45, "fstore_2",        ImplicitLocal, "F",   "",  kStoresLocal) \
  X(Fstore3,         0x46, "fstore_3",        ImplicitLocal, "F",   "",  kStoresLocal) \
  X(Dstore0,         0x47, "dstore_0",        ImplicitLocal, "D",   "",  kStoresLocal) \
  X(Dstore1,         0x48, "dstore_1",        ImplicitLocal, "D",   "",  kStoresLocal) \
  X(Dstore2,         0x49, "dstore_2",        ImplicitLocal, "D",   "",  kStoresLocal) \
  X(Dstore3,         0x4a, "dstore_3",        ImplicitLocal, "D",   "",  kStoresLocal) \
  X(Astore0,         0x4b, "astore_0",        ImplicitLocal, "A",   "",  kStoresLocal) \
  X(Astore1,         0x4c, "astore_1",        ImplicitLocal, "A",   "",  kStoresLocal) \
  X(Astore2,         0x4d, "astore_2",        ImplicitLocal, "A",   "",  kStoresLocal) \
  X(Astore3,         0x4e, "astore_3",        ImplicitLocal, "A",   "",  kStoresLocal) \
  X(Iastore,         0x4f, "iastore",         None,          "AII", "",  kMayThrow) \
  X(Lastore,         0x50, "lastore",         None,          "AIJ", "",  kMayThrow) \
  X(Fastore,         0x51, "fastore",         None,          "AIF", "",  kMayThrow) \
  X(Dastore,         0x52, "dastore",         None,          "AID", "",  kMayThrow) \
  X(Aastore,         0x53, "aastore",         None,          "AIA", "",  kMayThrow) \
  X(Bastore,         0x54, "bastore",         None,          "AII", "",  kMayThrow) \
  X(Castore,         0x55, "castore",         None,          "AII", "",  kMayThrow) \
  X(Sastore,         0x56, "sastore",         None,          "AII", "",  kMayThrow) \
  X(Pop,             0x57, "pop",             None,          "",    "",  kVariableEffect) \
  X(Pop2,            0x58, "pop2",            None,          "",    "",  kVariableEffect) \
  X(Dup,             0x59, "dup",             None,          "",    "",  kVariableEffect) \
  X(DupX1,           0x5a, "dup_x1",          None,          "",    "",  kVariableEffect) \
  X(DupX2,           0x5b, "dup_x2",          None,          "",    "",  kVariableEffect) \
  X(Dup2,            0x5c, "dup2",            None,          "",    "",  kVariableEffect) \
  X(Dup2X1,          0x5d, "dup2_x1",         None,          "",    "",  kVariableEffect) \
  X(Dup2X2,          0x5e, "dup2_x2",         None,          "",    "",  kVariableEffect) \
  X(Swap,            0x5f, "swap",            None,          "",    "",  kVariableEffect) \
  X(Iadd,            0x60, "iadd",            None,          "II",  "I", 0) \
  X(Ladd,            0x61, "ladd",            None,          "JJ",  "J", 0) \
  X(Fadd,            0x62, "fadd",            None,          "FF",  "F", 0) \
  X(Dadd,            0x63, "dadd",            None,          "DD",  "D", 0) \
  X(Isub,            0x64, "isub",            None,          "II",  "I", 0) \
  X(Lsub,            0x65, "lsub",            None,          "JJ",  "J", 0) \
  X(Fsub,            0x66, "fsub",            None,          "FF",  "F", 0) \
  X(Dsub,            0x67, "dsub",            None,          "DD",  "D", 0) \
  X(Imul,            0x68, "imul",            None,          "II",  "I", 0) \
  X(Lmul,            0x69, "lmul",            None,          "JJ",  "J", 0) \
  X(Fmul,            0x6a, "fmul",            None,          "FF",  "F", 0) \
  X(Dmul,            0x6b, "dmul",            None,          "DD",  "D", 0) \
  X(Idiv,            0x6c, "idiv",            None,          "II",  "I", kMayThrow) \
  X(Ldiv,            0x6d, "ldiv",            None,          "JJ",  "J", kMayThrow) \
  X(Fdiv,            0x6e, "fdiv",            None,          "FF",  "F", 0) \
  X(Ddiv,            0x6f, "ddiv",            None,          "DD",  "D", 0) \
  X(Irem,            0x70, "irem",            None,          "II",  "I", kMayThrow) \
  X(Lrem,            0x71, "lrem",            None,          "JJ",  "J", kMayThrow) \
  X(Frem,            0x72, "frem",            None,          "FF",  "F", 0) \
  X(Drem,            0x73, "drem",            None,          "DD",  "D", 0) \
  X(Ineg,            0x74, "ineg",            None,          "I",   "I", 0) \
  X(Lneg,            0x75, "lneg",            None,          "J",   "J", 0) \
  X(Fneg,            0x76, "fneg",            None,          "F",   "F", 0) \
  X(Dneg,            0x77, "dneg",            None,          "D",   "D", 0) \
  X(Ishl,            0x78, "ishl",            None,          "II",  "I", 0) \
  X(Lshl,            0x79, "lshl",            None,          "JI",  "J", 0) \
  X(Ishr,            0x7a, "ishr",            None,          "II",  "I", 0) \
  X(Lshr,            0x7b, "lshr",            None,          "JI",  "J", 0) \
  X(Iushr,           0x7c, "iushr",           None,          "II",  "I", 0) \
  X(Lushr,           0x7d, "lushr",           None,          "JI",  "J", 0) \
  X(Iand,            0x7e, "iand",            None,          "II",  "I", 0) \
  X(Land,            0x7f, "land",            None,          "JJ",  "J", 0) \
  X(Ior,             0x80, "ior",             None,          "II",  "I", 0) \
  X(Lor,             0x81, "lor",             None,          "JJ",  "J", 0) \
  X(Ixor,            0x82, "ixor",            None,          "II",  "I", 0) \
  X(Lxor,            0x83, "lxor",            None,          "JJ",  "J", 0) \
  X(Iinc,            0x84, "iinc",            Increment,     "",    "",  0) \
  X(I2l,             0x85, "i2l",             None,          "I",   "J", 0) \
  X(I2f,             0x86, "i2f",             None,          "I",   "F", 0) \
  X(I2d,             0x87, "i2d",             None,          "I",   "D", 0) \
  X(L2i,             0x88, "l2i",             None,          "J",   "I", 0) \
  X(L2f,             0x89, "l2f",             None,          "J",   "F", 0) \
  X(L2d,             0x8a, "l2d",             None,          "J",   "D", 0) \
  X(F2i,             0x8b, "f2i",             None,          "F",   "I", 0) \
  X(F2l,             0x8c, "f2l",             None,          "F",   "J", 0) \
  X(F2d,             0x8d, "f2d",             None,          "F",   "D", 0) \
  X(D2i,             0x8e, "d2i",             None,          "D",   "I", 0) \
  X(D2l,             0x8f, "d2l",             None,          "D",   "J", 0) \
  X(D2f,             0x90, "d2f",             None,          "D",   "F", 0) \
  X(I2b,             0x91, "i2b",             None,          "I",   "I", 0) \
  X(I2c,             0x92, "i2c",             None,          "I",   "I", 0) \
  X(I2s,             0x93, "i2s",             None,          "I",   "I", 0) \
  X(Lcmp,            0x94, "lcmp",            None,          "JJ",  "I", 0) \
  X(Fcmpl,           0x95, "fcmpl",           None,          "FF",  "I", 0) \
  X(Fcmpg,           0x96, "fcmpg",           None,          "FF",  "I", 0) \
  X(Dcmpl,           0x97, "dcmpl",           None,          "DD",  "I", 0) \
  X(Dcmpg,           0x98, "dcmpg",           None,          "DD",  "I", 0) \
  X(Ifeq,            0x99, "ifeq",            Branch16,      "I",   "",  kBranches) \
  X(Ifne,            0x9a, "ifne",            Branch16,      "I",   "",  kBranches) \
  X(Iflt,            0x9b, "iflt",            Branch16,      "I",   "",  kBranches) \
  X(Ifge,            0x9c, "ifge",            Branch16,      "I",   "",  kBranches) \
  X(Ifgt,            0x9d, "ifgt",            Branch16,      "I",   "",  kBranches) \
  X(Ifle,            0x9e, "ifle",            Branch16,      "I",   "",  kBranches) \
  X(IfIcmpeq,        0x9f, "if_icmpeq",       Branch16,      "II",  "",  kBranches) \
  X(IfIcmpne,        0xa0, "if_icmpne",       Branch16,      "II",  "",  kBranches) \
  X(IfIcmplt,        0xa1, "if_icmplt",       Branch16,      "II",  "",  kBranches) \
  X(IfIcmpge,        0xa2, "if_icmpge",       Branch16,      "II",  "",  kBranches) \
  X(IfIcmpgt,        0xa3, "if_icmpgt",       Branch16,      "II",  "",  kBranches) \
  X(IfIcmple,        0xa4, "if_icmple",       Branch16,      "II",  "",  kBranches) \
  X(IfAcmpeq,        0xa5, "if_acmpeq",       Branch16,      "AA",  "",  kBranches) \
  X(IfAcmpne,        0xa6, "if_acmpne",       Branch16,      "AA",  "",  kBranches) \
  X(Goto,            0xa7, "goto",            Branch16,      "",    "",  kBranches | kEndsFlow) \
  X(Jsr,             0xa8, "jsr",             Branch16,      "",    "R", kBranches | kEndsFlow) \
  X(Ret,             0xa9, "ret",             Local,         "",    "",  kEndsFlow) \
  X(Tableswitch,     0xaa, "tableswitch",     TableSwitch,   "I",   "",  kEndsFlow) \
  X(Lookupswitch,    0xab, "lookupswitch",    LookupSwitch,  "I",   "",  kEndsFlow) \
  X(Ireturn,         0xac, "ireturn",         None,          "I",   "",  kReturns | kEndsFlow) \
  X(Lreturn,         0xad, "lreturn",         None,          "J",   "",  kReturns | kEndsFlow) \
  X(Freturn,         0xae, "freturn",         None,          "F",   "",  kReturns | kEndsFlow) \
  X(Dreturn,         0xaf, "dreturn",         None,          "D",   "",  kReturns | kEndsFlow) \
  X(Areturn,         0xb0, "areturn",         None,          "A",   "",  kReturns | kEndsFlow) \
  X(Return,          0xb1, "return",          None,          "",    "",  kReturns | kEndsFlow) \
  X(Getstatic,       0xb2, "getstatic",       Constant16,    "",    "",  kMayThrow | kVariableEffect) \
  X(Putstatic,       0xb3, "putstatic",       Constant16,    "",    "",  kMayThrow | kVariableEffect) \
  X(Getfield,        0xb4, "getfield",        Constant16,    "",    "",  kMayThrow | kVariableEffect) \
  X(Putfield,        0xb5, "putfield",        Constant16,    "",    "",  kMayThrow | kVariableEffect) \
  X(Invokevirtual,   0xb6, "invokevirtual",   Constant16,    "",    "",  kInvokes | kMayThrow | kVariableEffect) \
  X(Invokespecial,   0xb7, "invokespecial",   Constant16,    "",    "",  kInvokes | kMayThrow | kVariableEffect) \
  X(Invokestatic,    0xb8, "invokestatic",    Constant16,    "",    "",  kInvokes | kMayThrow | kVariableEffect) \
  X(Invokeinterface, 0xb9, "invokeinterface", InterfaceCall, "",    "",  kInvokes | kMayThrow | kVariableEffect) \
  X(Invokedynamic,   0xba, "invokedynamic",   DynamicCall,   "",    "",  kInvokes | kMayThrow | kVariableEffect) \
  X(New,             0xbb, "new",             Constant16,    "",    "A", kMayThrow) \
  X(Newarray,        0xbc, "newarray",        Byte,          "I",   "A", kMayThrow) \
  X(Anewarray,       0xbd, "anewarray",       Constant16,    "I",   "A", kMayThrow) \
  X(Arraylength,     0xbe, "arraylength",     None,          "A",   "I", kMayThrow) \
  X(Athrow,          0xbf, "athrow",          None,          "A",   "",  kMayThrow | kEndsFlow) \
  X(Checkcast,       0xc0, "checkcast",       Constant16,    "A",   "A", kMayThrow) \
  X(Instanceof,      0xc1, "instanceof",      Constant16,    "A",   "I", kMayThrow) \
  X(Monitorenter,    0xc2, "monitorenter",    None,          "A",   "",  kMayThrow) \
  X(Monitorexit,     0xc3, "monitorexit",     None,          "A",   "",  kMayThrow) \
  X(Wide,            0xc4, "wide",            Wide,          "",    "",  kVariableEffect) \
  X(Multianewarray,  0xc5, "multianewarray",  MultiArray,    "",    "A", kMayThrow | kVariableEffect) \
  X(Ifnull,          0xc6, "ifnull",          Branch16,      "A",   "",  kBranches) \
  X(Ifnonnull,       0xc7, "ifnonnull",       Branch16,      "A",   "",  kBranches) \
  X(GotoW,           0xc8, "goto_w",          Branch32,      "",    "",  kBranches | kEndsFlow) \
  X(JsrW,            0xc9, "jsr_w",           Branch32,      "",    "R", kBranches | kEndsFlow)
// clang-format on

#define JARHOST_OPCODE_ENUMERATOR(name, byte, ...) name = (byte),
enum class Opcode : std::uint8_t { JARHOST_OPCODES(JARHOST_OPCODE_ENUMERATOR) };
#undef JARHOST_OPCODE_ENUMERATOR

struct OpcodeInfo {
  std::string_view mnemonic;
  Operands operands;
  std::string_view pops;
  std::string_view pushes;
  std::uint8_t flags;

  [[nodiscard]] constexpr bool has(std::uint8_t flag) const { return (flags & flag) != 0; }
};

inline constexpr std::size_t kOpcodeCount = static_cast<std::size_t>(Opcode::JsrW) + 1;

#define JARHOST_OPCODE_INFO(name, byte, mnemonic, operands, pops, pushes, flags) \
  OpcodeInfo{mnemonic, Operands::operands, pops, pushes, flags},
inline constexpr std::array<OpcodeInfo, kOpcodeCount> kOpcodeInfo{JARHOST_OPCODES(JARHOST_OPCODE_INFO)};
#undef JARHOST_OPCODE_INFO

constexpr const OpcodeInfo& opcode_info(Opcode opcode) { return kOpcodeInfo[static_cast<std::size_t>(opcode)]; }

}  // namespace jarhost::vm
