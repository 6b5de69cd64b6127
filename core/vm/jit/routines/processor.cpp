#include "core/vm/jit/routines/processor.hpp"

// The header is C.
#define _Bool bool
#include <sys/platform/x86.h>
#undef _Bool

namespace jarhost::vm::jit {

bool can_run_compiled_code() {
  return CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(BMI1) && CPU_FEATURE_ACTIVE(BMI2) &&
         CPU_FEATURE_ACTIVE(LZCNT) && CPU_FEATURE_ACTIVE(POPCNT);
}

bool has_sha_instructions() { return CPU_FEATURE_ACTIVE(SHA) && CPU_FEATURE_ACTIVE(SSE4_2); }

bool has_cipher_instructions() {
  return CPU_FEATURE_ACTIVE(AES) && CPU_FEATURE_ACTIVE(PCLMULQDQ) && CPU_FEATURE_ACTIVE(SSE4_2);
}

}  // namespace jarhost::vm::jit
