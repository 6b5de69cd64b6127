// Access flags of classes, fields and methods (JVMS §4.1, §4.5, §4.6).
#pragma once

#include <cstdint>

namespace jarhost::vm {

inline constexpr std::uint16_t kAccPublic = 0x0001;
inline constexpr std::uint16_t kAccPrivate = 0x0002;
inline constexpr std::uint16_t kAccProtected = 0x0004;
inline constexpr std::uint16_t kAccStatic = 0x0008;
inline constexpr std::uint16_t kAccFinal = 0x0010;
inline constexpr std::uint16_t kAccSuper = 0x0020;
inline constexpr std::uint16_t kAccSynchronized = 0x0020;
inline constexpr std::uint16_t kAccVolatile = 0x0040;
inline constexpr std::uint16_t kAccBridge = 0x0040;
inline constexpr std::uint16_t kAccTransient = 0x0080;
inline constexpr std::uint16_t kAccVarargs = 0x0080;
inline constexpr std::uint16_t kAccNative = 0x0100;
inline constexpr std::uint16_t kAccInterface = 0x0200;
inline constexpr std::uint16_t kAccAbstract = 0x0400;
inline constexpr std::uint16_t kAccStrict = 0x0800;
inline constexpr std::uint16_t kAccSynthetic = 0x1000;
inline constexpr std::uint16_t kAccAnnotation = 0x2000;
inline constexpr std::uint16_t kAccEnum = 0x4000;
inline constexpr std::uint16_t kAccModule = 0x8000;

// The flags that have a meaning in each place. The parser clears the others.
inline constexpr std::uint16_t kClassFlagMask = 0x7631;
inline constexpr std::uint16_t kInnerClassFlagMask = kClassFlagMask | kAccPrivate | kAccProtected | kAccStatic;
inline constexpr std::uint16_t kFieldFlagMask = 0x50df;
inline constexpr std::uint16_t kMethodFlagMask = 0x1dff;

}  // namespace jarhost::vm
