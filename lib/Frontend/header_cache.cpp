#include "bangcc/Frontend/header_cache.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SHA1.h>
#include <llvm/Support/xxhash.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <tuple>

#include "bangcc/Frontend/clang_setup.h"

namespace bangcc {
namespace {

using namespace clang;
namespace fs = llvm::sys::fs;

constexpr StringRef emptyFile = "/bangcc/empty.h";
constexpr std::uint64_t mostCacheBytes = std::uint64_t{256} << 20;

// An entry becomes part of the user's programs, so no one else may be able to change it.
bool isTrusted(const fs::file_status& status) {
  return status.getUser() == geteuid() &&
         (status.permissions() & (fs::group_write | fs::others_write)) == fs::no_perms;
}

// Empty if there is none that can be written to and trusted.
std::string cacheFolder() {
  llvm::SmallString<128> folder;
  if (const char* chosen = std::getenv("BANGCC_CACHE")) {
    folder = chosen;
  } else if (llvm::sys::path::cache_directory(folder)) {
    llvm::sys::path::append(folder, "bangcc");
  }
  fs::file_status status;
  const bool isUsable = !folder.empty() && !fs::create_directories(folder, true, fs::owner_all) &&
                        !fs::access(folder, fs::AccessMode::Write) && !fs::status(folder, status) &&
                        isTrusted(status);
  return isUsable ? folder.str().str() : "";
}

// The same flags, without what differs from one source file or folder to the next.
CompilerInvocation forEmptyFile(CompilerInvocation invocation) {
  auto& inputs = invocation.getFrontendOpts().Inputs;
  inputs = {FrontendInputFile(emptyFile, inputs.front().getKind())};
  invocation.getDependencyOutputOpts() = {};
  invocation.getDiagnosticOpts().ShowCarets = false;  // or the count of warnings is printed
  CodeGenOptions& code = invocation.getCodeGenOpts();
  code.MainFileName = code.DebugCompilationDir = code.CoverageCompilationDir = "";
  for (HeaderSearchOptions::Entry& entry : invocation.getHeaderSearchOpts().UserEntries) {
    llvm::SmallString<128> path(entry.Path);
    if (!fs::make_absolute(path)) entry.Path = path.str();
  }
  invocation.getHeaderSearchOpts().ModulesValidateSystemHeaders = true;
  return invocation;
}

// Clang notices a header that has changed, but not a new one that hides it. So this lists the paths
// that more than one of the folders has, as deep as the standard headers lie.
std::string rivalsIn(const std::vector<std::string>& folders, int depth = 2) {
  std::map<std::string, std::vector<std::string>> byName;
  for (const std::string& folder : folders) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error))
      byName[llvm::sys::path::filename(entry->path()).str()].push_back(entry->path());
  }
  std::string rivals;
  for (const auto& [name, paths] : byName) {
    if (paths.size() == 1) continue;
    rivals += llvm::join(paths, "\n") + "\n";
    if (depth != 0) rivals += rivalsIn(paths, depth - 1);
  }
  return rivals;
}

// pruneCache looks only at names that begin like this.
std::string nameFor(const CompilerInvocation& invocation, const std::string& lines) {
  std::vector<std::string> folders;
  for (const HeaderSearchOptions::Entry& entry : invocation.getHeaderSearchOpts().UserEntries) {
    llvm::SmallString<128> path;
    if (!fs::real_path(entry.Path, path) && !llvm::is_contained(folders, path))
      folders.emplace_back(path);
  }
  const std::string key = rivalsIn(folders) + llvm::join(invocation.getCC1CommandLine(), "\n") +
                          lines + std::to_string(BANGCC_INTERFACE_HASH) + BANGCC_VERSION;
  return "llvmcache-" + llvm::toHex(llvm::SHA1::hash(llvm::arrayRefFromStringRef(key)), true);
}

class Writer final : public GeneratePCHAction {
 public:
  Writer(const std::string& lines, bool isBang) : lines_(lines), isBang_(isBang) {}

 private:
  bool BeginSourceFileAction(CompilerInstance& compiler) override {
    if (isBang_) acceptBangSyntax(compiler.getLangOpts());
    compiler.getLangOpts().PCHInstantiateTemplates = true;
    Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.setPredefines(preprocessor.getPredefines() + lines_);
    return GeneratePCHAction::BeginSourceFileAction(compiler);
  }

  // Warnings must be given each time, and a header of the user's must be translated.
  bool shouldEraseOutputFiles() override {
    const SourceManager& sources = getCompilerInstance().getSourceManager();
    const auto isUsers = [&](const auto& file) {
      const FileID id = sources.translateFile(file.first);
      return id.isValid() && id != sources.getMainFileID() &&
             !sources.isInSystemHeader(sources.getLocForStartOfFile(id));
    };
    return GeneratePCHAction::shouldEraseOutputFiles() ||
           getCompilerInstance().getDiagnostics().getNumWarnings() != 0 ||
           std::any_of(sources.fileinfo_begin(), sources.fileinfo_end(), isUsers);
  }

  const std::string& lines_;
  bool isBang_;
};

bool runQuietly(const CompilerInvocation& invocation, FrontendAction&& action) {
  CompilerInstance compiler;
  compiler.setInvocation(std::make_shared<CompilerInvocation>(invocation));
  compiler.getPreprocessorOpts().addRemappedFile(emptyFile,
                                                 llvm::MemoryBuffer::getMemBuffer("").release());
  compiler.createDiagnostics(std::make_unique<DiagnosticConsumer>().release());
  return compiler.ExecuteAction(action);
}

// Clang does not check what it reads, and crashes on a damaged entry. So each ends in a checksum of
// the rest, which Clang never reaches.
constexpr std::size_t checksumSize = 16;
std::string checksumOf(StringRef bytes) {
  return llvm::utohexstr(llvm::xxh3_64bits(bytes), true, checksumSize);
}

bool appendChecksum(const std::string& path) {
  const auto contents = llvm::MemoryBuffer::getFile(path, false, false);
  if (!contents) return false;
  std::ofstream file(path, std::ios::app);
  return (file << checksumOf((*contents)->getBuffer()) << std::flush).good();
}

bool isIntact(int descriptor) {
  fs::file_status status;
  if (fs::status(descriptor, status) || !isTrusted(status) || status.getSize() < checksumSize)
    return false;
  const auto contents = llvm::MemoryBuffer::getOpenFile(descriptor, "", status.getSize(), false);
  return contents && (*contents)->getBuffer().ends_with(
                         checksumOf((*contents)->getBuffer().drop_back(checksumSize)));
}

// Another build may prune or replace an entry at any time. So the latest one stays open, and goes
// by a path that outlives its name. Empty if there is no such entry, or it is damaged.
std::string pinned(const std::string& entry) {
  static int descriptor = -1;
  if (descriptor >= 0) std::ignore = fs::closeFile(descriptor);
  llvm::SmallString<32> process;
  if (fs::openFileForRead(entry, descriptor) || !isIntact(descriptor) ||
      fs::real_path("/proc/self", process))
    return "";
  // Pruning goes by these times, which reading does not keep current.
  std::ignore = fs::setLastAccessAndModificationTime(descriptor, std::chrono::system_clock::now());
  return (process + "/fd/" + std::to_string(descriptor)).str();
}

// Clang refuses an entry if a file that went into it has changed. Then the path is empty.
std::string usablePath(CompilerInvocation invocation, const std::string& entry, bool isBang) {
  const std::string path = invocation.getPreprocessorOpts().ImplicitPCHInclude = pinned(entry);
  return !path.empty() && runQuietly(invocation, LoadingAction(isBang)) ? path : "";
}

std::string precompile(const CompilerInvocation& invocation, const std::string& lines,
                       bool isBang) {
  // With modules, Clang 19 confuses the va_list and operator new of a precompiled header with its
  // own.
  if (invocation.getLangOpts().Modules) return "";
  const std::string folder = cacheFolder();
  if (folder.empty() || !invocation.getPreprocessorOpts().ImplicitPCHInclude.empty()) return "";
  CompilerInvocation general = forEmptyFile(invocation);
  const std::string entry = folder + "/" + nameFor(general, lines);
  if (std::string path = usablePath(general, entry, isBang); !path.empty()) return path;

  llvm::pruneCache(folder, {.Interval = std::chrono::seconds(0), .MaxSizeBytes = mostCacheBytes});
  llvm::SmallString<128> draft;
  fs::createUniquePath("%%%%%%%%.tmp", draft, false);
  const std::string& path = general.getFrontendOpts().OutputFile = (entry + "-" + draft).str();
  const llvm::FileRemover remover(path);
  const bool isWritten = runQuietly(general, Writer(lines, isBang)) && appendChecksum(path) &&
                         !fs::setPermissions(path, fs::owner_read | fs::owner_write) &&
                         !fs::rename(path, entry);
  return isWritten ? usablePath(general, entry, isBang) : "";
}

}  // namespace

std::string precompileAsBang(const CompilerInvocation& invocation, const std::string& lines) {
  return precompile(invocation, lines, true);
}

std::string precompileAsCpp(std::vector<std::string> command, const std::string& lines) {
  command.insert(command.end(), {"-c", "-o", "/dev/null", "-x", "c++", "-"});
  const std::shared_ptr<CompilerInvocation> invocation = invocationOf(command, true);
  return invocation ? precompile(*invocation, lines, false) : "";
}

}  // namespace bangcc
