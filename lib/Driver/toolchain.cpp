#include "bangcc/Driver/toolchain.h"

#include <fmt/core.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdlib>
#include <cstring>

namespace bangcc {

const std::filesystem::path& installPrefix() {
  static const std::filesystem::path prefix =
      std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
  return prefix;
}

std::string compilerPath() { return BANGCC_CLANG_PATH; }

int runProgram(const Arguments& command, const std::string& input) {
  const std::vector<llvm::StringRef> words(command.begin(), command.end());
  std::vector<std::optional<llvm::StringRef>> redirects;
  if (!input.empty()) redirects = {input, std::nullopt, std::nullopt};
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(command.front());
  if (!program) throw DriverError(fmt::format("cannot find the program '{}'", command.front()));
  std::string failure;
  const int status =
      llvm::sys::ExecuteAndWait(*program, words, std::nullopt, redirects, 0, 0, &failure);
  if (status < 0) throw DriverError(fmt::format("{}: {}", command.front(), failure));
  return status;
}

void runTool(const Arguments& command, bool isVerbose, const std::string& input) {
  if (isVerbose) {
    for (const std::string& word : command) llvm::sys::printArg(llvm::errs() << ' ', word, false);
    llvm::errs() << '\n';
  }
  if (runProgram(command, input) != 0) throw DriverError("");
}

std::string asOperand(const std::string& path) {
  return path.starts_with('@') || (path.starts_with('-') && path != "-") ? "./" + path : path;
}

TemporaryFolder::TemporaryFolder() {
  llvm::SmallString<128> path;
  llvm::sys::path::system_temp_directory(true, path);
  // LLVM's own folders are open to the user's group.
  std::string name = std::filesystem::absolute(path.c_str()) / "bangcc-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw DriverError(fmt::format("cannot make a temporary folder: {}", std::strerror(errno)));
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::newFile(const std::string& name) {
  const std::string path = path_ / fmt::format("{}-{}", files_++, name);
  llvm::sys::RemoveFileOnSignal(path);
  return path;
}

}  // namespace bangcc
