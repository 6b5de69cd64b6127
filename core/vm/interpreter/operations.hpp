// Translates the bytecodes that neither branch nor return.
#pragma once

#include "core/vm/classfile/bytecode.hpp"
#include "core/vm/interpreter/code_writer.hpp"

namespace jarhost::vm {

void translate_operation(CodeWriter& writer, const ConstantPoolView& pool, const Instruction& instruction);

void translate_constant(CodeWriter& writer, const ConstantPoolView& pool, u16 index);

}  // namespace jarhost::vm
