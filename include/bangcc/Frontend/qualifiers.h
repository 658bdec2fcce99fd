// What the BANG C qualifiers say about a declaration.
#pragma once

#include <optional>

#include "bangcc/chips.h"

namespace clang {
class Decl;
class FunctionDecl;
class VarDecl;
}  // namespace clang

namespace bangcc {

// Teaches Clang the attributes that mlu.h spells the qualifiers as.
void registerQualifiers();

bool isKernel(const clang::FunctionDecl& function);
// A kernel, or a function qualified for the device.
bool hasDeviceQualifier(const clang::FunctionDecl& function);
// A device function that is not also a host function.
bool isDeviceOnlyFunction(const clang::FunctionDecl& function);
// An inline function or a template without a qualifier may be meant for either side.
bool isSurelyHost(const clang::FunctionDecl& function);
// __mlu_func__
bool isForcedInline(const clang::FunctionDecl& function);

// NRAM, WRAM, SRAM or LDRAM.
std::optional<Space> onChipSpace(const clang::Decl& variable);
// taskId and the like.
bool isBuiltinVariable(const clang::Decl& variable);
bool isGdramVariable(const clang::VarDecl& variable);
// On-chip locals are parsed as static, whether or not the user wrote that.
bool isImplicitlyStatic(const clang::VarDecl& variable);

}  // namespace bangcc
