#include "bangcc/Driver/driver.h"

#include <fmt/core.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>

#include <filesystem>

#include "bangcc/Driver/jobs.h"

namespace bangcc {
namespace {

// What follows -- belongs to the program that --run starts.
Arguments expandResponseFiles(const Arguments& arguments) {
  const auto ownEnd = llvm::find(arguments, "--");
  llvm::SmallVector<const char*> words;
  for (const std::string& argument : llvm::make_range(arguments.begin(), ownEnd))
    words.push_back(argument.c_str());
  llvm::BumpPtrAllocator storage;
  if (llvm::Error error = llvm::cl::ExpansionContext(storage, llvm::cl::TokenizeGNUCommandLine)
                              .expandResponseFiles(words)) {
    throw DriverError(llvm::toString(std::move(error)));
  }
  Arguments expanded(words.begin(), words.end());
  expanded.insert(expanded.end(), ownEnd, arguments.end());
  return expanded;
}

}  // namespace

int runDriver(const std::vector<std::string>& command) {
  const std::string name = std::filesystem::path(command.front()).filename();
  try {
    const Arguments arguments = expandResponseFiles({command.begin() + 1, command.end()});
    if (name == "cnas") return assembleObject(arguments);
    const std::optional<CommandLine> commandLine = parseCommandLine(arguments);
    return commandLine ? build(*commandLine) : 0;
  } catch (const std::runtime_error& error) {
    if (*error.what() != '\0') fmt::print(stderr, "{}: error: {}\n", name, error.what());
    return 1;
  }
}

}  // namespace bangcc
