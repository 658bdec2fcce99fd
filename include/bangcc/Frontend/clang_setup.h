// Setting Clang up.
#pragma once

#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/Utils.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace bangcc {

// For when the preprocessor has its macros and keywords, so that the user's code sees no sign of
// CUDA or OpenCL, and gets only what is wanted of them.
inline void acceptBangSyntax(clang::LangOptions& language) {
  language.CUDA = 1;       // <<<>>>
  language.HIPStdPar = 1;  // kernels may call functions that CUDA takes for the host's
  language.Half = 1;       // 3.14h
}

// Null if the command is not one compilation.
inline std::shared_ptr<clang::CompilerInvocation> invocationOf(
    const std::vector<std::string>& words, bool isQuiet) {
  std::vector<const char*> command;
  command.reserve(words.size());
  for (const std::string& word : words) command.push_back(word.c_str());
  const auto diagnosticOptions = clang::CreateAndPopulateDiagOpts(command);
  clang::CreateInvocationOptions options;
  options.Diags = clang::CompilerInstance::createDiagnostics(
      *llvm::vfs::getRealFileSystem(), *diagnosticOptions,
      isQuiet ? std::make_unique<clang::DiagnosticConsumer>().release() : nullptr);
  std::shared_ptr<clang::CompilerInvocation> invocation = createInvocation(command, options);
  if (!invocation || options.Diags->hasErrorOccurred()) return nullptr;
  invocation->getFrontendOpts().DisableFree = false;
  return invocation;
}

// A file with nothing in it, which runQuietly provides.
constexpr llvm::StringRef emptyFile = "/bangcc/empty.h";
bool runQuietly(const clang::CompilerInvocation& invocation, clang::FrontendAction&& action);

// Whether anything but a system header has been included.
bool hasUsersHeader(const clang::SourceManager& sources);

// Loads the precompiled header, if there is one, and parses nothing.
class LoadingAction : public clang::SyntaxOnlyAction {
 public:
  explicit LoadingAction(bool isBang = true) : isBang_(isBang) {}

 private:
  bool BeginSourceFileAction(clang::CompilerInstance& compiler) override {
    if (isBang_) acceptBangSyntax(compiler.getLangOpts());
    return true;
  }
  void ExecuteAction() override {}

  bool isBang_;
};

}  // namespace bangcc
