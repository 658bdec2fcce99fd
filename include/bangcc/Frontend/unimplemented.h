#pragma once

#include <clang/Sema/ExternalSemaSource.h>

#include <string>
#include <vector>

namespace bangcc {

// Declares each unknown __name that device code calls, so that it is an error only if a kernel can
// reach the call. Shared headers mention rare intrinsics in functions that nothing uses.
// Also supplies min and max, which at file scope would clash with programs' own.
class UnimplementedIntrinsics final : public clang::ExternalSemaSource {
 public:
  bool LookupUnqualified(clang::LookupResult& result, clang::Scope* scope) override;

  const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
};

bool isUnimplemented(const clang::FunctionDecl& function);

}  // namespace bangcc
