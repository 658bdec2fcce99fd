#include "bangcc/Frontend/precompiled_header.h"

#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>
#include <llvm/Support/SaveAndRestore.h>

#include "bangcc/Frontend/clang_setup.h"

namespace bangcc {
namespace {

using namespace clang;

// With CUDA's syntax on, Sema lists every function for a later check that BANG C has no use for.
// The list is private, but an explicit instantiation may name it.
llvm::SmallSetVector<Decl*, 4>& deferredChecksOf(Sema& sema);
template <auto List>
struct Access {
  friend llvm::SmallSetVector<Decl*, 4>& deferredChecksOf(Sema& sema) { return sema.*List; }
};
template struct Access<&Sema::DeclsToCheckForDeferredDiags>;

// An inline key function is compiled into every file, with all that it calls: pybind11 has one that
// reaches 2,500 functions. If no other becomes the key, the class is compiled only where it is
// used.
void dropInlineKeyFunction(const CXXRecordDecl& record, ASTContext& context) {
  auto* key = const_cast<CXXMethodDecl*>(context.getCurrentKeyFunction(&record));
  if (key == nullptr || key->getDefinition() == nullptr || !key->getDefinition()->isInlined())
    return;
  key->setInlineSpecified(true);
  context.setNonKeyFunction(key);
  if (const CXXMethodDecl* next = context.getCurrentKeyFunction(&record)) {
    key->setInlineSpecified(false);
    context.setNonKeyFunction(next);
  }
}

// Does once what Clang would leave for each use of the header. With PyTorch's, that is seconds.
class Finisher final : public SemaConsumer {
 public:
  void InitializeSema(Sema& sema) override { sema_ = &sema; }
  void HandleTranslationUnit(ASTContext& context) override {
    for (const auto& [record, place] : sema_->VTableUses) {
      if (record->hasDefinition()) dropInlineKeyFunction(*record->getDefinition(), context);
    }
    // Sema has already forgotten the scope.
    const llvm::SaveAndRestore scope(sema_->TUScope, sema_->getCurScope());
    while (sema_->DefineUsedVTables()) sema_->PerformPendingInstantiations();
    deferredChecksOf(*sema_).clear();
  }

 private:
  Sema* sema_ = nullptr;
};

class Writer final : public GeneratePCHAction {
 public:
  Writer(std::string lines, bool isBang) : lines_(std::move(lines)), isBang_(isBang) {}

 private:
  bool BeginSourceFileAction(CompilerInstance& compiler) override {
    if (isBang_) acceptBangSyntax(compiler.getLangOpts());
    compiler.getLangOpts().PCHInstantiateTemplates = true;
    Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.setPredefines(preprocessor.getPredefines() + lines_);
    return GeneratePCHAction::BeginSourceFileAction(compiler);
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler,
                                                 StringRef file) override {
    std::vector<std::unique_ptr<ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<Finisher>());
    consumers.push_back(GeneratePCHAction::CreateASTConsumer(compiler, file));
    if (!consumers.back()) return nullptr;
    return std::make_unique<MultiplexConsumer>(std::move(consumers));
  }

  bool shouldEraseOutputFiles() override {
    return GeneratePCHAction::shouldEraseOutputFiles() ||
           getCompilerInstance().getDiagnostics().getNumWarnings() != 0 ||
           hasUsersHeader(getCompilerInstance().getSourceManager());
  }

  std::string lines_;
  bool isBang_;
};

}  // namespace

bool writePrecompiledHeader(CompilerInvocation invocation, const std::string& lines, bool isBang,
                            const std::string& path) {
  invocation.getFrontendOpts().OutputFile = path;
  return runQuietly(invocation, Writer(lines, isBang));
}

}  // namespace bangcc
