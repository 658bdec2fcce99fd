#include "bangcc/Frontend/header_cache.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/ScopeExit.h>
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
#include <set>
#include <tuple>

#include "bangcc/Frontend/clang_setup.h"
#include "bangcc/Frontend/preamble.h"
#include "bangcc/Frontend/precompiled_header.h"

namespace bangcc {
namespace {

using namespace clang;
namespace fs = llvm::sys::fs;

// An entry with PyTorch's headers takes a tenth of this.
constexpr std::uint64_t maxCacheBytes = std::uint64_t{2} << 30;

// An entry becomes part of the user's programs, so no one else may be able to change it.
bool isTrusted(const fs::file_status& status) {
  return status.getUser() == geteuid() &&
         (status.permissions() & (fs::group_write | fs::others_write)) == fs::no_perms;
}

// The same flags, without what differs from one source file or folder to the next.
CompilerInvocation forEmptyFile(CompilerInvocation invocation) {
  auto& inputs = invocation.getFrontendOpts().Inputs;
  inputs = {FrontendInputFile(emptyFile, inputs.front().getKind())};
  invocation.getDependencyOutputOpts() = {};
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

std::string keyFor(const CompilerInvocation& invocation) {
  std::vector<std::string> folders;
  for (const HeaderSearchOptions::Entry& entry : invocation.getHeaderSearchOpts().UserEntries) {
    llvm::SmallString<128> path;
    if (!fs::real_path(entry.Path, path) && !llvm::is_contained(folders, path))
      folders.emplace_back(path);
  }
  return rivalsIn(folders) + llvm::join(invocation.getCC1CommandLine(), "\n") +
         std::to_string(interfaceHash) + BANGCC_VERSION;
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

// The entries for one set of flags, and the lines that all of them start with.
class Entries {
 public:
  Entries(std::string folder, const CompilerInvocation& invocation, const std::string& lines,
          bool isBang)
      : folder_(std::move(folder)),
        invocation_(forEmptyFile(invocation)),
        lines_(lines),
        key_(keyFor(invocation_) + lines),
        isBang_(isBang) {}

  std::string withoutPreamble() const {
    const std::string path = find("");
    return path.empty() ? make("") : path;
  }

  std::string with(const Preamble& preamble) const {
    if (const std::optional<std::string> path = findWith(preamble)) return *path;
    // Files that are compiled side by side wait for one of them to do the work.
    int lock = -1;
    if (!fs::openFileForWrite(pathOf("lock"), lock)) std::ignore = fs::lockFile(lock);
    const llvm::scope_exit unlock([&] { std::ignore = fs::closeFile(lock); });
    if (const std::optional<std::string> path = findWith(preamble)) return *path;

    const std::string text = textFor(preamble, &Entries::newScan).value_or("");
    const std::string path = text.empty() ? "" : find(text);
    return text.empty() || !path.empty() ? path : make(text);
  }

 private:
  using Scanner = std::optional<PreambleScan> (Entries::*)(const Preamble&) const;

  // pruneCache looks only at names that begin like this.
  std::string pathOf(const std::string& text) const {
    return folder_ + "/llvmcache-" +
           llvm::toHex(llvm::SHA1::hash(llvm::arrayRefFromStringRef(key_ + text)), true);
  }

  // Clang refuses an entry if a file that went into it has changed. Then the path is empty.
  std::string find(const std::string& text) const {
    CompilerInvocation invocation = invocation_;
    const std::string path = invocation.getPreprocessorOpts().ImplicitPCHInclude =
        pinned(pathOf(text));
    return !path.empty() && runQuietly(invocation, LoadingAction(isBang_)) ? path : "";
  }

  // The last scan on the way is as new as the header. Without that header, all are made again.
  std::optional<std::string> findWith(const Preamble& preamble) const {
    std::optional<std::string> text = textFor(preamble, &Entries::storedScan);
    if (!text || text->empty()) return text;
    const std::string path = find(*text);
    return path.empty() ? std::nullopt : std::optional(path);
  }

  bool store(const std::string& entry, llvm::function_ref<bool(const std::string&)> write) const {
    llvm::pruneCache(folder_, {.Interval = std::chrono::seconds(0), .MaxSizeBytes = maxCacheBytes});
    llvm::SmallString<128> suffix;
    fs::createUniquePath("%%%%%%%%.tmp", suffix, false);
    const std::string draft = (entry + "-" + suffix).str();
    const llvm::FileRemover remover(draft);
    return write(draft) && appendChecksum(draft) &&
           !fs::setPermissions(draft, fs::owner_read | fs::owner_write) &&
           !fs::rename(draft, entry);
  }

  std::string make(const std::string& text) const {
    const auto write = [&](const std::string& draft) {
      return writePrecompiledHeader(invocation_, lines_ + text, isBang_, draft);
    };
    return store(pathOf(text), write) ? find(text) : "";
  }

  std::optional<PreambleScan> storedScan(const Preamble& preamble) const {
    const auto contents = llvm::MemoryBuffer::getFile(pinned(pathOf("scan " + preamble.text())));
    if (!contents) return std::nullopt;
    PreambleScan scan;
    StringRef text = (*contents)->getBuffer().drop_back(checksumSize);
    while (text.starts_with("#")) {
      const auto [line, rest] = text.split('\n');
      scan.includesToCache.push_back(line.str() + "\n");
      text = rest;
    }
    scan.identifiers = text;
    return scan;
  }

  std::optional<PreambleScan> newScan(const Preamble& preamble) const {
    PreambleScan scan = scanPreamble(invocation_, lines_, preamble);
    store(pathOf("scan " + preamble.text()), [&](const std::string& draft) {
      return (std::ofstream(draft)
              << llvm::join(scan.includesToCache, "") << scan.identifiers << std::flush)
          .good();
    });
    return scan;
  }

  // The preamble with only the includes that count, and the macros that those headers mention,
  // so that more builds share an entry. Empty if it is not to be cached, and nothing if a scan is
  // missing.
  std::optional<std::string> textFor(const Preamble& preamble, Scanner scanner) const {
    Preamble narrowed = {preamble.includes};
    std::set<std::string> mentioned;
    while (const std::optional<PreambleScan> scan = (this->*scanner)(narrowed)) {
      const auto isMentioned = [&](const std::string& name) { return scan->mentions(name); };
      if (scan->includesToCache.empty() || llvm::any_of(preamble.guards, isMentioned)) return "";
      std::vector<MacroSetting> macros;
      for (const MacroSetting& macro : preamble.macros) {
        if (isMentioned(macro.name())) mentioned.insert(macro.name());
        if (mentioned.contains(macro.name())) macros.push_back(macro);
      }
      // Macros first, because they decide which headers the others bring in.
      if (macros.size() != narrowed.macros.size()) {
        narrowed.macros = std::move(macros);
      } else if (scan->includesToCache.size() != narrowed.includes.size()) {
        narrowed.includes = scan->includesToCache;
      } else {
        return narrowed.text();
      }
    }
    return std::nullopt;
  }

  std::string folder_;
  CompilerInvocation invocation_;
  const std::string& lines_;
  std::string key_;
  bool isBang_;
};

std::string precompile(const CompilerInvocation& invocation, const std::string& lines,
                       const Preamble& preamble, bool isBang) {
  // With modules, Clang 19 confuses the va_list and operator new of a precompiled header with its
  // own.
  if (invocation.getLangOpts().Modules) return "";
  const std::string folder = cacheFolder();
  if (folder.empty() || !invocation.getPreprocessorOpts().ImplicitPCHInclude.empty()) return "";
  const Entries entries(folder, invocation, lines, isBang);
  const std::string path = preamble.includes.empty() ? "" : entries.with(preamble);
  return path.empty() && !lines.empty() ? entries.withoutPreamble() : path;
}

}  // namespace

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

std::string precompileAsBang(const CompilerInvocation& invocation, const std::string& lines,
                             const Preamble& preamble) {
  return precompile(invocation, lines, preamble, true);
}

std::string precompileAsCpp(std::vector<std::string> command, const std::string& lines,
                            const Preamble& preamble) {
  command.insert(command.end(), {"-c", "-o", "/dev/null", "-x", "c++", "-"});
  const std::shared_ptr<CompilerInvocation> invocation = invocationOf(command, true);
  return invocation ? precompile(*invocation, lines, preamble, false) : "";
}

}  // namespace bangcc
