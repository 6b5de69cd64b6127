// The memory that holds machine code. It is mapped twice, once to run and once to write, so that no page allows both.
// Nothing is mapped before the first compilation.
#pragma once

#include <cstddef>
#include <string_view>

#include "core/vm/base/values.hpp"

namespace jarhost::vm::jit {

struct CompiledMethod;

// Low, so that any address in it is a 32-bit immediate.
using CodeAddress = u32;
inline constexpr CodeAddress kCodeBase = 0x1800'0000;
inline constexpr u32 kCodeCapacity = 128 << 20;
// The stubs come first.
inline constexpr u32 kStubSpace = 12 << 10;

inline const void* code_pointer(CodeAddress address) { return reinterpret_cast<const void*>(std::uintptr_t{address}); }

// False when the kernel refuses.
bool map_code_cache();

// These three need the registry's lock, or a stopped world. 0 when the cache is full.
CodeAddress allocate_code(u32 size, CompiledMethod& owner);
void free_code(CodeAddress start, u32 size);
void write_code(CodeAddress at, const void* bytes, std::size_t size);
// Ends a series of writes: the pages would else count twice towards resident memory.
void finish_writing_code();

// Of any address in allocated code.
CompiledMethod& owner_of_code(CodeAddress address);

// Writes /tmp/perf-PID.map from now on.
void enable_perf_map();
bool has_perf_map();
void name_code(CodeAddress start, u32 size, std::string_view name);

}  // namespace jarhost::vm::jit
