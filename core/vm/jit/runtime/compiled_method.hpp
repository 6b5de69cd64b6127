// One method's machine code, from its generation until no frame runs it any more.
#pragma once

#include <memory>
#include <vector>

#include "core/vm/interpreter/code.hpp"
#include "core/vm/jit/runtime/code_cache.hpp"
#include "core/vm/jit/runtime/sites.hpp"

namespace jarhost::vm::jit {

struct CompiledMethod {
  enum class State : u8 {
    Active,
    Retired,  // It is not entered any more, but its frames run on.
    Invalid,  // Its frames go on in the interpreter.
  };
  // A reference that is an instruction's immediate.
  struct Embedded {
    u32 offset;
    u32 constant;
  };

  Code* root = nullptr;      // May be gone once the code is invalid.
  LoopInsn* loop = nullptr;  // Where it is entered, if it replaces a running frame.
  CodeAddress start = 0;
  u32 size = 0;
  u32 frame_size = 0;  // In bytes, without the return address.
  u32 place = 0;       // In the registry.
  State state = State::Active;
  bool on_stack = false;  // The sweep's.

  std::vector<SiteIndex> sites;  // Sorted.
  std::vector<u8> records;
  std::vector<Code*> methods;  // Those that the records name.
  std::vector<Ref> constants;  // Weak.
  std::vector<Embedded> embedded;
  std::vector<Loader*> loaders;  // It goes when the first of these does.

  // Code starts by zero-extending its arguments, which compiled callers skip.
  static constexpr u32 kEntryOffset = 16;
  [[nodiscard]] const void* entry_from_interpreter() const { return code_pointer(start); }
  [[nodiscard]] const void* entry() const { return code_pointer(start + kEntryOffset); }
  [[nodiscard]] SiteReader record(u32 offset) const { return SiteReader{records.data() + offset}; }
};

// Code that has no address yet, and is written as if it lay at 0.
struct MachineCode {
  std::unique_ptr<CompiledMethod> compiled = std::make_unique<CompiledMethod>();
  std::vector<u8> bytes;
  std::vector<const Ref*> cells;  // Where the constants are to be read.
  // The offsets of 32-bit words: addresses within the code, and distances to stubs.
  std::vector<u32> own_addresses;
  std::vector<u32> stub_distances;
};

// Good until the next safepoint. Null if there is none.
CompiledMethod* find_loop_code(const LoopInsn& loop);

}  // namespace jarhost::vm::jit
