#include "bangcc/Driver/output_file.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

#include <fstream>

namespace bangcc {
namespace {

namespace fs = std::filesystem;

// The end need not exist. A link in /proc stands for an open file, so it is not followed.
fs::path endOfLinks(const std::string& name) {
  constexpr int maxLinks = 40;
  fs::path path = name;
  std::error_code ignored;
  for (int links = 0; fs::is_symlink(path, ignored); ++links) {
    if (links == maxLinks)
      throw DriverError(fmt::format("cannot write '{}': its links form a loop", name));
    const fs::path folder = fs::canonical(fs::absolute(path).parent_path());
    if (folder.string().starts_with("/proc/")) break;
    path = folder / fs::read_symlink(path);
  }
  return path;
}

bool isNamedLikeSource(const fs::path& path) {
  return llvm::is_contained({".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".h", ".hh", ".hpp",
                             ".hxx", ".h++", ".cuh", ".mluh", ".inc", ".inl", ".ipp", ".tcc"},
                            llvm::StringRef(path.extension().string()).lower());
}

}  // namespace

OutputFile::OutputFile(const std::string& name, TemporaryFolder& temporary)
    : path_(name == "-" ? name : endOfLinks(name).string()) {
  std::error_code ignored;
  if (name != "-" && (fs::is_symlink(path_, ignored) || fs::is_other(path_, ignored)))
    stream_ = std::exchange(path_, temporary.newFile("output"));
}

void OutputFile::deliver() const {
  if (stream_.empty() || !fs::exists(path_)) return;
  int descriptor = -1;
  std::error_code error = llvm::sys::fs::openFileForWrite(
      stream_, descriptor, llvm::sys::fs::CD_OpenExisting, llvm::sys::fs::OF_Append);
  if (!error) {
    error = llvm::sys::fs::copy_file(path_, descriptor);
    if (const std::error_code closing = llvm::sys::fs::closeFile(descriptor); !error)
      error = closing;
  }
  if (error) throw DriverError(fmt::format("cannot write '{}': {}", stream_, error.message()));
}

void writeFile(const std::string& path, const std::string& text) {
  llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream& stream) {
    stream << text;
    return llvm::Error::success();
  });
  if (error) throw DriverError(fmt::format("cannot write {}", llvm::toString(std::move(error))));
}

bool holdsUsersText(const std::string& path) {
  std::error_code ignored;
  if (path == "-" || !fs::is_regular_file(path, ignored) || fs::is_empty(path, ignored))
    return false;
  std::string line;
  std::getline(std::ifstream(path), line);
  const bool isRule = path.ends_with(".d") && line.find(": ") != std::string::npos;
  // An object or a program, and what --emit-cpp, -E and --editor-flags write.
  return !isRule && llvm::none_of(std::array{"\177ELF", "// Translated by bangcc", "# 1 \"", "\"-"},
                                  [&](const char* start) { return line.starts_with(start); });
}

void protectInput(const std::string& input, const std::string& output) {
  if (llvm::sys::fs::equivalent(input, output)) {
    throw DriverError(fmt::format("the output would overwrite the input '{}'", input));
  }
}

// As happens when the output's name is forgotten after -o.
void protectSourceNamed(const std::string& output) {
  for (const fs::path& path : {fs::path(output), endOfLinks(output)}) {
    if (llvm::StringRef(path.extension().string()).equals_insensitive(".mlu"))
      throw DriverError(fmt::format("the output '{}' is named like a source file", path.string()));
    if (isNamedLikeSource(path) && holdsUsersText(path)) {
      throw DriverError(fmt::format(
          "the output would overwrite the source file '{}'; remove it first if that is meant",
          path.string()));
    }
  }
}

}  // namespace bangcc
