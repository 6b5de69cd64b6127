// What this processor can do. The C library has asked it already, which under a hypervisor is slow.
#pragma once

namespace jarhost::vm::jit {

bool can_run_compiled_code();
bool has_sha_instructions();
// AES, carry-less multiplication and SSE 4.2.
bool has_cipher_instructions();

}  // namespace jarhost::vm::jit
