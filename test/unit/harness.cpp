#include "harness.h"

#include <array>
#include <cstdlib>
#include <map>

namespace harness {
namespace {

using bangcc::Space;

struct Target {
  bangcc::Module module;
  bangcc::Kernel kernel;
  bangcc::Variable wram;
};

constexpr bangcc::Variable variable(Space space, std::size_t size) {
  return {space, "buffer", bangcc::Site::here(), size, 1, nullptr, 1, false};
}

void callBody(void* const* arguments) {
  (**static_cast<const std::function<void()>**>(arguments[0]))();
}

const Target& targetFor(int arch) {
  static constexpr bangcc::Parameter pointer = {sizeof(void*), alignof(void*)};
  static constexpr bool isLoaded = true;
  static const auto targets = [] {
    std::map<int, Target> all;
    for (const bangcc::Chip& chip : bangcc::chips) {
      Target& target = all[chip.arch];
      target = {{chip.arch, chip.generation.wramLanes, "", BANGCC_INTERFACE_HASH, isSanitized(),
                 !isSanitized(), &isLoaded},
                {{"test", bangcc::Site::here(), &target.module, {}}, callBody, &pointer, 1},
                variable(Space::Wram, chip.capacity(Space::Wram))};
    }
    return all;
  }();
  return targets.at(arch);
}

// Loading a sanitized kernel is what makes the runtime follow the queues' order.
const bangcc::KernelAddress registration(reinterpret_cast<const void*>(callBody),
                                         targetFor(bangcc::defaultArch).kernel);

}  // namespace

bool isSanitized() { return std::getenv("TEST_SANITIZED") != nullptr; }

void enqueue(int arch, cnrtDim3_t dim, cnrtFunctionType_t type, cnrtQueue_t queue,
             const std::function<void()>& body) {
  const bangcc::Launch launch(dim, type, queue);
  const std::function<void()>* address = &body;
  void* const argument = static_cast<void*>(&address);
  bangcc::Launch::enqueue(targetFor(arch).kernel, &argument);
}

cnrtRet_t run(int arch, cnrtDim3_t dim, cnrtFunctionType_t type,
              const std::function<void()>& body) {
  cnrtQueue_t queue = nullptr;
  CNRT_CHECK(cnrtQueueCreate(&queue));
  enqueue(arch, dim, type, queue, body);
  const cnrtRet_t result = cnrtQueueSync(queue);
  CNRT_CHECK(cnrtQueueDestroy(queue));
  return result;
}

void onCore(int arch, const std::function<void()>& body) {
  bool finished = false;
  EXPECT_EQ(run(arch, {1, 1, 1}, cnrtFuncTypeBlock,
                [&] {
    body();
    finished = true;
  }),
            cnrtSuccess);
  EXPECT_TRUE(finished);
}

void* nramBuffer(int index) {
  static constexpr bangcc::Variable buffer = variable(Space::Nram, bufferBytes);
  static constexpr std::array buffers = {buffer, buffer, buffer, buffer};
  return bangcc::addressOf(buffers.at(static_cast<std::size_t>(index)));
}

void* wram(int arch) { return bangcc::addressOf(targetFor(arch).wram); }

void* sram() {
  static constexpr bangcc::Variable buffer = variable(Space::Sram, bufferBytes);
  return bangcc::addressOf(buffer);
}

void* ldram() {
  static constexpr bangcc::Variable buffer = variable(Space::Ldram, bufferBytes);
  return bangcc::addressOf(buffer);
}

}  // namespace harness
