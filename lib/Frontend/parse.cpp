#include "bangcc/Frontend/parse.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>

#include "bangcc/Frontend/diagnostics.h"
#include "bangcc/Frontend/host_view.h"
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

// Runs only the preprocessor, quietly.
class Reader final : public PreprocessorFrontendAction {
 public:
  static Reading read(CompilerInstance& parser, const std::string& predefines) {
    const auto invocation = std::make_shared<CompilerInvocation>(parser.getInvocation());
    invocation->getDependencyOutputOpts() = {};
    invocation->getLangOpts().CUDA = invocation->getLangOpts().HIPStdPar =
        invocation->getLangOpts().Half = 0;
    CompilerInstance compiler;
    compiler.setInvocation(invocation);
    compiler.createDiagnostics(std::make_unique<IgnoringDiagConsumer>().release());
    Reader reader(predefines);
    compiler.ExecuteAction(reader);
    return std::move(reader.reading_);
  }

 private:
  explicit Reader(std::string predefines) : predefines_(std::move(predefines)) {}

  void ExecuteAction() override {
    Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    preprocessor.setPredefines(predefines_);
    acceptPastedSpaces(preprocessor);
    reading_ = readAll(preprocessor);
  }

  std::string predefines_;
  Reading reading_;
};

void compareWithHostsReading(CompilerInstance& compiler, const Program& program) {
  Preprocessor& preprocessor = compiler.getPreprocessor();
  const MacroInfo* arch =
      preprocessor.getMacroInfo(preprocessor.getIdentifierInfo("__BANG_ARCH__"));
  if (arch != nullptr && !arch->isUsed()) return;
  // Without the table of intrinsics, which takes time and has no macros.
  const std::string forDevice = "#define BANGCC_EMITTED\n" + preprocessor.getPredefines();
  std::string forHost = forDevice;
  forHost.insert(forHost.find("#include <bang.h>"), "#undef __BANG_ARCH__\n");
  checkHostView(program, Reader::read(compiler, forDevice), Reader::read(compiler, forHost));
}

class Consumer final : public SemaConsumer {
 public:
  Consumer(CompilerInstance& compiler, const Target& target,
           llvm::function_ref<void(const Program&)> consume)
      : compiler_(compiler), target_(target), consume_(consume) {}

  void InitializeSema(Sema& sema) override {
    sema.addExternalSource(unimplemented_.get());
    // What Clang asks for before it gives 3.14h its type.
    sema.getOpenCLOptions().support("cl_khr_fp16");
    sema.getOpenCLOptions().enable("cl_khr_fp16");
  }

  void HandleTranslationUnit(ASTContext& context) override {
    const DiagnosticsEngine& diagnostics = context.getDiagnostics();
    if (diagnostics.hasErrorOccurred()) return;
    Program program{context, target_, unimplemented_->names()};
    collect(program);
    checkKernels(program);
    checkHostCode(program);
    compareWithHostsReading(compiler_, program);
    if (!diagnostics.hasErrorOccurred()) consume_(program);
  }

 private:
  CompilerInstance& compiler_;
  const Target& target_;
  llvm::function_ref<void(const Program&)> consume_;
  IntrusiveRefCntPtr<UnimplementedIntrinsics> unimplemented_ =
      llvm::makeIntrusiveRefCnt<UnimplementedIntrinsics>();
};

class Action final : public ASTFrontendAction {
 public:
  Action(const Source& source, std::vector<std::string> forcedIncludes,
         llvm::function_ref<void(Preprocessor&)> watch,
         llvm::function_ref<void(const Program&)> consume)
      : source_(source),
        target_(source.target),
        forcedIncludes_(std::move(forcedIncludes)),
        watch_(watch),
        consume_(consume) {}

 private:
  // The preprocessor has its macros and keywords by now, so the user's code sees no sign of CUDA
  // or OpenCL, and gets only what is wanted of them.
  bool BeginSourceFileAction(CompilerInstance& compiler) override {
    LangOptions& language = compiler.getLangOpts();
    language.CUDA = 1;       // <<<>>>
    language.HIPStdPar = 1;  // kernels may call functions that CUDA takes for the host's
    language.Half = 1;       // 3.14h

    Preprocessor& preprocessor = compiler.getPreprocessor();
    std::string predefines =
        preprocessor.getPredefines() + "#define __BANGCC_PARSE__\n" + prelude(source_);
    for (const std::string& path : forcedIncludes_)
      predefines += fmt::format("#include \"{}\"\n", path);
    preprocessor.setPredefines(std::move(predefines));
    acceptPastedSpaces(preprocessor);
    preprocessor.AddPragmaHandler("bang", std::make_unique<WalignPragma>(target_).release());
    return true;
  }

  // Or the count of errors would speak of compiling for the host.
  void EndSourceFileAction() override { getCompilerInstance().getLangOpts().CUDA = 0; }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler,
                                                 StringRef /*file*/) override {
    watch_(compiler.getPreprocessor());
    return std::make_unique<Consumer>(compiler, target_, consume_);
  }

  const Source& source_;
  Target target_;
  std::vector<std::string> forcedIncludes_;
  llvm::function_ref<void(Preprocessor&)> watch_;
  llvm::function_ref<void(const Program&)> consume_;
};

}  // namespace

bool parse(const Source& source, llvm::function_ref<void(Preprocessor&)> watch,
           llvm::function_ref<void(const Program&)> consume) {
  registerQualifiers();
  std::vector<const char*> command;
  command.reserve(source.clangCommand.size());
  for (const std::string& argument : source.clangCommand) command.push_back(argument.c_str());
  command.insert(command.end(),
                 {"-fsyntax-only", "-Xclang", "-fnative-half-type", "-Xclang",
                  "-fnative-half-arguments-and-returns", "-x", "c++", source.path.c_str()});
  CreateInvocationOptions options;
  options.Diags = CompilerInstance::createDiagnostics(CreateAndPopulateDiagOpts(command).release());
  const std::shared_ptr<CompilerInvocation> invocation = createInvocation(command, options);
  if (!invocation || options.Diags->hasErrorOccurred()) return false;
  invocation->getFrontendOpts().DisableFree = false;

  // They must come after bang.h.
  Action action(source, std::exchange(invocation->getPreprocessorOpts().Includes, {}), watch,
                consume);
  CompilerInstance compiler;
  compiler.setInvocation(invocation);
  compiler.createDiagnostics();
  return compiler.ExecuteAction(action);
}

}  // namespace bangcc
