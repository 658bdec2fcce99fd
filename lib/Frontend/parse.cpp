#include "bangcc/Frontend/parse.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>
#include <llvm/Support/thread.h>

#include "bangcc/Frontend/clang_setup.h"
#include "bangcc/Frontend/diagnostics.h"
#include "bangcc/Frontend/header_cache.h"
#include "bangcc/Frontend/host_view.h"
#include "bangcc/Frontend/nesting.h"
#include "bangcc/Frontend/overloads.h"
#include "bangcc/Frontend/pasted_spaces.h"
#include "bangcc/Frontend/qualifiers.h"
#include "bangcc/Frontend/rules.h"
#include "bangcc/Frontend/unimplemented.h"

namespace bangcc {
namespace {

using namespace clang;

// #pragma bang walign(LANES)
class WalignPragma final : public PragmaHandler {
 public:
  explicit WalignPragma(Target& target) : PragmaHandler("walign"), target_(target) {}

  void HandlePragma(Preprocessor& preprocessor, PragmaIntroducer /*introducer*/,
                    Token& name) override {
    std::string operand;
    Token token = name;
    for (preprocessor.Lex(token); token.isNot(tok::eod); preprocessor.Lex(token)) {
      operand += preprocessor.getSpelling(token);
    }
    const bool wants16 = operand == "(16)" && target_.chip->generation.wramLanes == 16;
    if (wants16 || operand == "(64)") {
      target_.wramLanes = wants16 ? 16 : 64;
    } else {
      reportUnsupported(preprocessor.getDiagnostics(), name.getLocation(),
                        fmt::format("{} has no walign{}", target_.chip->name(), operand));
    }
  }

 private:
  Target& target_;
};

// Sets what Clang asks for before it gives 3.14h its type. Loading a precompiled header clears
// that, so it waits until the first lines are read.
class HalfLiterals final : public PPCallbacks {
 public:
  explicit HalfLiterals(Sema& sema) : sema_(sema) {}

  void FileChanged(SourceLocation /*where*/, FileChangeReason /*reason*/,
                   SrcMgr::CharacteristicKind /*kind*/, FileID /*previous*/) override {
    sema_.getOpenCLOptions().support("cl_khr_fp16");
    sema_.getOpenCLOptions().enable("cl_khr_fp16");
  }

 private:
  Sema& sema_;
};

// The program may have errors.
using ProgramUser = llvm::function_ref<void(Program&, const Preprocessor&)>;

class Consumer final : public SemaConsumer {
 public:
  Consumer(const Preprocessor& preprocessor, const Target& target, ProgramUser use)
      : preprocessor_(preprocessor), target_(target), use_(use) {}

  void InitializeSema(Sema& sema) override {
    sema.addExternalSource(unimplemented_.get());
    sema.getPreprocessor().addPPCallbacks(std::make_unique<HalfLiterals>(sema));
  }

  void HandleTranslationUnit(ASTContext& context) override {
    context.getDiagnostics().setSuppressAllDiagnostics(false);
    Program program{context, target_, unimplemented_->names()};
    collect(program);
    use_(program, preprocessor_);
  }

 private:
  const Preprocessor& preprocessor_;
  const Target& target_;
  ProgramUser use_;
  IntrusiveRefCntPtr<UnimplementedIntrinsics> unimplemented_ =
      llvm::makeIntrusiveRefCnt<UnimplementedIntrinsics>();
};

class Action final : public ASTFrontendAction {
 public:
  Action(const Target& target, llvm::function_ref<void(Preprocessor&)> prepare, ProgramUser use)
      : target_(target), prepare_(prepare), use_(use) {}

 private:
  bool BeginSourceFileAction(CompilerInstance& compiler) override {
    acceptBangSyntax(compiler.getLangOpts());
    Preprocessor& preprocessor = compiler.getPreprocessor();
    acceptPastedSpaces(preprocessor);
    preprocessor.AddPragmaHandler("bang", std::make_unique<WalignPragma>(target_).release());
    return true;
  }

  // Or the count of errors would speak of compiling for the host.
  void EndSourceFileAction() override { getCompilerInstance().getLangOpts().CUDA = 0; }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler,
                                                 StringRef /*file*/) override {
    prepare_(compiler.getPreprocessor());
    predefines_ = compiler.getPreprocessor().getPredefines();
    return std::make_unique<Consumer>(compiler.getPreprocessor(), target_, use_);
  }

  // Loading a precompiled header has replaced them.
  void ExecuteAction() override {
    getCompilerInstance().getPreprocessor().setPredefines(predefines_);
    ASTFrontendAction::ExecuteAction();
  }

  Target target_;
  std::string predefines_;
  llvm::function_ref<void(Preprocessor&)> prepare_;
  ProgramUser use_;
};

bool runParser(const CompilerInvocation& invocation, Action action, llvm::raw_ostream& messages) {
  CompilerInstance compiler(std::make_shared<CompilerInvocation>(invocation));
  compiler.createVirtualFileSystem();
  compiler.createDiagnostics(
      std::make_unique<TextDiagnosticPrinter>(messages, compiler.getDiagnosticOpts()).release());
  compiler.setVerboseOutputStream(messages);
  return compiler.ExecuteAction(action);
}

bool consultsArch(const Preprocessor& preprocessor) {
  const MacroInfo* arch =
      preprocessor.getMacroInfo(preprocessor.getIdentifierInfo("__BANG_ARCH__"));
  return arch == nullptr || arch->isUsed();
}

class Parse {
 public:
  Parse(const Source& source, const CompilerInvocation& invocation, Overloads overloads,
        llvm::function_ref<void(Preprocessor&)> watch,
        llvm::function_ref<void(const Program&)> consume)
      : invocation_(invocation),
        target_(source.target),
        overloads_(std::move(overloads)),
        headers_(overloads_.around("#define __BANGCC_PARSE__\n" + includeHeaders(source))),
        afterHeaders_(defineUserMacros(source)),
        watch_(watch),
        consume_(consume) {
    stream_.enable_colors(invocation.getDiagnosticOpts().ShowColors);
    // They must come after bang.h.
    for (const std::string& path : std::exchange(invocation_.getPreprocessorOpts().Includes, {}))
      afterHeaders_ += fmt::format("#include \"{}\"\n", path);
    if (std::string path = precompileAsBang(invocation_, headers_, source.preamble);
        !path.empty()) {
      invocation_.getPreprocessorOpts().ImplicitPCHInclude = std::move(path);
      headers_.clear();
    }
  }

  bool run() {
    if (!target_.isBuilt) return checkRulesOfChip();
    if (!forDevice()) return false;
    if (overrides_.empty()) return true;
    PreprocessorOptions& options = invocation_.getPreprocessorOpts();
    std::vector<std::unique_ptr<llvm::MemoryBuffer>> buffers;
    for (const auto& [path, text] : overrides_) {
      options.addRemappedFile(
          path, buffers.emplace_back(llvm::MemoryBuffer::getMemBuffer(text, path)).get());
    }
    options.RetainRemappedFileBuffers = true;
    invocation_.getDiagnosticOpts().IgnoreWarnings = true;  // they have been given
    return forDevice();
  }

  // They are held back, since the parse may have to start over.
  const std::string& messages() const { return messages_; }
  // Those of the program's that may be the cause of its errors.
  const Overloads& unexpectedOverloads() const { return unexpectedOverloads_; }

 private:
  bool forDevice() {
    bool suitsHost = true;
    std::string start;
    const auto prepare = [&](Preprocessor& preprocessor) {
      if (!headers_.empty()) start = preprocessor.getPredefines() + headers_;
      preprocessor.setPredefines(start + afterHeaders_);
      watch_(preprocessor);
    };
    const auto use = [&](Program& program, const Preprocessor& preprocessor) {
      if (program.context.getDiagnostics().hasErrorOccurred()) {
        if (overloads_.names.empty()) unexpectedOverloads_ = findOverloads(program);
        return;
      }
      program.overloadedIntrinsics = overloads_.functions;
      checkKernels(program);
      checkHostCode(program);
      if (consultsArch(preprocessor)) {
        // bang.h is the same for both.
        const std::string forHost = start + "#undef __BANG_ARCH__\n" + afterHeaders_;
        const HostView view(readTokens(invocation_, start + afterHeaders_),
                            readTokens(invocation_, forHost));
        if (overrides_.empty()) {
          overrides_ = view.withHostMacros(program);
          if (!overrides_.empty()) return;
        }
        view.check(program);
        if (!program.context.getDiagnostics().hasErrorOccurred() &&
            view.hasOwnDeclarations(program))
          suitsHost = checkAsHost(view, forHost);
      }
      if (suitsHost && !program.context.getDiagnostics().hasErrorOccurred()) consume_(program);
    };
    return runParser(invocation_, {target_, prepare, use}, stream_) && suitsHost;
  }

  // Clang's own errors are left out: they may come from a gap in bangcc's headers for that chip.
  bool checkRulesOfChip() {
    std::optional<DiagnosticErrorTrap> errors;
    const auto prepare = [&](Preprocessor& preprocessor) {
      preprocessor.setPredefines((headers_.empty() ? "" : preprocessor.getPredefines() + headers_) +
                                 afterHeaders_);
      preprocessor.getDiagnostics().setSuppressAllDiagnostics(true);
      errors.emplace(preprocessor.getDiagnostics());
    };
    const auto use = [&](Program& program, const Preprocessor&) {
      if (errors && !errors->hasErrorOccurred()) return checkKernels(program);
      if (overloads_.names.empty()) unexpectedOverloads_ = findOverloads(program);
    };
    return runParser(invocation_, {target_, prepare, use}, stream_);
  }

  bool checkAsHost(const HostView& view, const std::string& predefines) {
    CompilerInvocation invocation = invocation_;
    invocation.getDependencyOutputOpts() = {};
    const auto prepare = [&](Preprocessor& preprocessor) {
      preprocessor.setPredefines(predefines);
      preprocessor.getDiagnostics().setSuppressAllDiagnostics(true);
    };
    const auto use = [&](const Program& program, const Preprocessor&) {
      if (!program.context.getDiagnostics().hasErrorOccurred()) view.check(program);
    };
    return runParser(invocation, {target_, prepare, use}, stream_);
  }

  CompilerInvocation invocation_;
  const Target& target_;
  Overloads overloads_;
  Overloads unexpectedOverloads_;
  std::string headers_;  // empty if they are precompiled, with the predefined macros
  std::string afterHeaders_;
  llvm::function_ref<void(Preprocessor&)> watch_;
  llvm::function_ref<void(const Program&)> consume_;
  Overrides overrides_;
  std::string messages_;
  llvm::raw_string_ostream stream_{messages_};
};

}  // namespace

std::vector<std::string> flagsForHalf() {
  return {"-Xclang", "-fnative-half-type", "-Xclang", "-fnative-half-arguments-and-returns"};
}

bool parse(const Source& source, llvm::function_ref<void(Preprocessor&)> watch,
           llvm::function_ref<void(const Program&)> consume) {
  registerQualifiers();
  std::vector<std::string> words = source.clangCommand;
  llvm::append_range(words, flagsForHalf());
  words.insert(words.end(), {"-fsyntax-only", "-x", "c++", source.path});
  const std::shared_ptr<CompilerInvocation> invocation = invocationOf(words, false);
  if (!invocation) return false;
  bool succeeded = false;
  llvm::thread(std::optional(parserStackSize), [&] {
    auto attempt = std::make_unique<Parse>(source, *invocation, Overloads(), watch, consume);
    succeeded = attempt->run();
    if (const Overloads& found = attempt->unexpectedOverloads(); !found.names.empty()) {
      attempt = std::make_unique<Parse>(source, *invocation, found, watch, consume);
      succeeded = attempt->run();
    }
    llvm::errs() << attempt->messages();
  }).join();
  return succeeded;
}

}  // namespace bangcc
