// Times bangcc -c beside the C++ compiler on the emitted file.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "comparison.h"

namespace {

constexpr const char* cache = "header-cache";

struct Cost {
  double seconds = HUGE_VAL;
  double mebibytes = 0;  // of the largest process
};

void run(std::vector<std::string> words, Cost& best) {
  std::vector<char*> command(words.size() + 1);
  std::ranges::transform(words, command.begin(), [](std::string& word) { return word.data(); });
  const auto start = std::chrono::steady_clock::now();
  const pid_t child = fork();
  if (child == 0) _exit(execv(command[0], command.data()));
  int status = 0;
  rusage usage{};
  require(wait4(child, &status, 0, &usage) == child && status == 0, words[0]);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  best = {std::min(best.seconds, time.count()), static_cast<double>(usage.ru_maxrss) / 1024};
}

// Each kernel has buffers, a macro that must be written out, a template, half and a launch.
void writeSource(const std::string& path, int kernels) {
  std::ofstream file(path);
  file << R"(#define LOAD(to, from) __memcpy(to, from, sizeof(to), GDRAM2NRAM)
template <int Step, class T> __mlu_func__ void advance(T* values, int count) {
  __nram__ T steps[256];
  __bang_write_value(steps, 256, T(Step));
  for (int i = 0; i < count; i += 256) __bang_add(values + i, values + i, steps, 256);
}
static int check(void (*launch)(half*), int step) {
  half values[1024] = {}, *memory;
  cnrtMalloc((void**)&memory, sizeof values);
  cnrtMemcpy(memory, values, sizeof values, cnrtMemcpyHostToDev);
  launch(memory);
  cnrtMemcpy(values, memory, sizeof values, cnrtMemcpyDevToHost);
  return values[1023] == step ? 0 : 1;
}
)";
  for (int index = 1; index <= kernels; ++index) {
    file << "__mlu_entry__ void kernel" << index << R"((half* data) {
  __nram__ half tile[1024];
  LOAD(tile, data + taskId * 1024);
  for (int i = 0; i < 8; ++i) tile[i] = tile[i] > 0 ? tile[i] * 0.5h : 0;
  advance<)"
         << index << R"(>(tile, 1024);
  __memcpy(data + taskId * 1024, tile, sizeof tile, NRAM2GDRAM);
}
void launch)"
         << index << "(half* data) {\n  kernel" << index
         << "<<<cnrtDim3_t{1, 1, 1}, cnrtFuncTypeBlock, nullptr>>>(data);\n"
            "  cnrtQueueSync(nullptr);\n}\n";
  }
  file << "int main() { return check(launch" << kernels << ", " << kernels << "); }\n";
}

Cost compare(int kernels, int turns) {
  const std::string bangcc = BANGCC_PREFIX "/bin/bangcc";
  const std::string include = BANGCC_PREFIX "/include";
  writeSource("generated.mlu", kernels);
  Cost ours;
  Cost peer;
  Cost unchecked;
  Cost untimed;
  Cost first;
  std::filesystem::remove_all(cache);
  run({bangcc, "-c", "generated.mlu", "-o", "generated.o"}, first);
  run({bangcc, "--emit-cpp", "generated.mlu", "-o", "emitted.cpp"}, untimed);
  for (int turn = 0; turn < turns; ++turn) {
    run({bangcc, "-fno-sanitize=bang", "-c", "generated.mlu", "-o", "generated.o"}, unchecked);
    run({bangcc, "-c", "generated.mlu", "-o", "generated.o"}, ours);
    run({BANGCC_CLANG_PATH, "-std=c++17", "-O2", "-fno-strict-aliasing", "-ffp-contract=off", "-w",
         "-isystem", include, "-c", "emitted.cpp", "-o", "emitted.o"},
        peer);
  }
  run({bangcc, "--run", "generated.o"}, untimed);
  printRow(shapeName("bangcc -c, kernels:", {kernels}), ours.seconds, "clang++", peer.seconds,
           1 / 1.5, "s");
  printRow("", ours.seconds, "-fno-sanitize=bang", unchecked.seconds, 1 / 1.3, "s");
  printRow("", ours.mebibytes, "clang++", peer.mebibytes, noGoal, "MiB");
  printRow("  with an empty header cache", first.seconds, "clang++", peer.seconds, noGoal, "s");
  return ours;
}

}  // namespace

int main() {
  std::filesystem::current_path(std::filesystem::canonical("/proc/self/exe").parent_path());
  setenv("BANGCC_CACHE", cache, 1);
  compare(1, 9);
  const Cost small = compare(30, 3);
  const Cost large = compare(300, 2);
  printRow("ten times the source", large.seconds, "ten of the small", 10 * small.seconds, 1, "s");
  printRow("", large.mebibytes, "ten of the small", 10 * small.mebibytes, 1, "MiB");
}
