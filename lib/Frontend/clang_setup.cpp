#include "bangcc/Frontend/clang_setup.h"

#include <clang/Lex/PreprocessorOptions.h>

namespace bangcc {

using namespace clang;

bool runQuietly(const CompilerInvocation& invocation, FrontendAction&& action) {
  CompilerInstance compiler(std::make_shared<CompilerInvocation>(invocation));
  compiler.getDiagnosticOpts().ShowCarets = false;  // or the count of warnings is printed
  compiler.getPreprocessorOpts().addRemappedFile(emptyFile,
                                                 llvm::MemoryBuffer::getMemBuffer("").release());
  compiler.createVirtualFileSystem();
  compiler.createDiagnostics(std::make_unique<DiagnosticConsumer>().release());
  return compiler.ExecuteAction(action);
}

bool hasUsersHeader(const SourceManager& sources) {
  for (unsigned index = 0; index < sources.local_sloc_entry_size(); ++index) {
    const SrcMgr::SLocEntry& entry = sources.getLocalSLocEntry(index);
    if (entry.isFile() && entry.getFile().getIncludeLoc().isValid() &&
        !SrcMgr::isSystem(entry.getFile().getFileCharacteristic()))
      return true;
  }
  return false;
}

}  // namespace bangcc
