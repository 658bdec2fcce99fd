#include "bangcc/Driver/dry_run.h"

#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/TargetParser/Host.h>

#include "bangcc/Frontend/clang_setup.h"

namespace bangcc {
namespace {

using namespace clang;

class Includes final : public DependencyCollector {
  bool needSystemDependencies() override { return true; }
};

class Scan final : public PreprocessOnlyAction {
 public:
  explicit Scan(Includes& includes) : includes_(includes) {}

 private:
  bool BeginSourceFileAction(CompilerInstance& compiler) override {
    compiler.getDiagnostics().setSuppressAllDiagnostics(true);
    compiler.getPreprocessor().SetSuppressIncludeNotFoundError(true);
    includes_.attachToPreprocessor(compiler.getPreprocessor());
    return true;
  }

  Includes& includes_;
};

}  // namespace

Arguments filesIncludedBy(Arguments command) {
  command.emplace_back("-fsyntax-only");
  const std::shared_ptr<CompilerInvocation> invocation = invocationOf(command, true);
  if (!invocation) return {};
  invocation->getDependencyOutputOpts() = {};
  Includes includes;
  runQuietly(*invocation, Scan(includes));
  return includes.getDependencies().vec();
}

bool lacksCompilerRuntime(const Arguments& command) {
  std::vector<const char*> words;
  for (const std::string& word : command) words.push_back(word.c_str());
  IgnoringDiagConsumer quiet;
  DiagnosticOptions settings;
  DiagnosticsEngine diagnostics(llvm::makeIntrusiveRefCnt<DiagnosticIDs>(), settings, &quiet,
                                false);
  driver::Driver driver(command.front(), llvm::sys::getDefaultTargetTriple(), diagnostics);
  const std::unique_ptr<driver::Compilation> compilation(driver.BuildCompilation(words));
  return compilation && llvm::any_of(compilation->getJobs(), [](const driver::Command& job) {
    return llvm::any_of(job.getArguments(), [](StringRef word) {
      return !word.starts_with("-") && word.contains("libclang_rt.") &&
             !llvm::sys::fs::exists(word);
    });
  });
}

}  // namespace bangcc
