// Checking and queueing a launch, from <<<>>> or cnrtInvokeKernel.
#include "cnrt/launch.h"

#include <fmt/format.h>

#include <bit>
#include <utility>

#include "cnrt/attributes.h"
#include "cnrt/kernel_registry.h"
#include "cnrt/queue.h"
#include "cnrt/status.h"
#include "exec/kernel_run.h"
#include "observers/tools.h"
#include "support/immortal.h"

namespace bangcc {
namespace {

thread_local Launch* innermostLaunch = nullptr;

// Empty if the chip can run it.
std::string faultIn(const LaunchRequest& request, const Chip& chip) {
  const cnrtDim3_t dim = request.dim;
  const double tasks = static_cast<double>(dim.x) * dim.y * dim.z;
  if (tasks == 0 || tasks > maxTasks || std::max({dim.x, dim.y, dim.z}) > maxDimension) {
    return fmt::format(
        "with dimensions {{{}, {}, {}}}, but each must be from 1 to {} and their product at most "
        "{}",
        dim.x, dim.y, dim.z, maxDimension, maxTasks);
  }
  const auto cores = std::bit_cast<unsigned>(request.type);
  if (cores == CNRT_FUNC_TYPE_BLOCK || cores == CNRT_FUNC_TYPE_BLOCK1) return "";
  if (!std::has_single_bit(cores) || cores > CNRT_FUNC_TYPE_UNION16) {
    return fmt::format("with task type {}, which is neither BLOCK nor a UNION",
                       static_cast<int>(cores));
  }
  const int clusters = static_cast<int>(cores) / coresPerCluster;
  if (clusters > widestUnion(chip)) {
    return fmt::format("as UNION{}, but {} has {} cluster{}; --bang-mlu-arch selects another chip",
                       clusters, chip.name(), chip.clusters, chip.clusters == 1 ? "" : "s");
  }
  if (dim.x % cores != 0) {
    return fmt::format("as UNION{} with dim.x = {}, which must be a multiple of {}", clusters,
                       dim.x, cores);
  }
  return "";
}

}  // namespace

cnrtRet_t LaunchRequest::reject(std::string message) const {
  return failWith(ifInvalid, {.check = Check::BadLaunch,
                              .site = site,
                              .message = std::move(message),
                              .failsLaunch = true});
}

const Kernel* LaunchRequest::resolve(const void* address) const {
  const Kernel* kernel = findKernel(address);
  if (kernel == nullptr) reject("the function to launch is not a kernel that bangcc compiled");
  return kernel;
}

cnrtRet_t LaunchRequest::submit(const Kernel& kernel, void* const* arguments) const {
  const char* name = kernel.source.name;
  const std::string fault = faultIn(*this, *findChip(kernel.source.module->arch));
  if (!fault.empty()) return reject(fmt::format("{} is launched {}", name, fault));
  if (!*kernel.source.module->isLoaded) {
    return reject(fmt::format(
        "{} is launched by a static initialiser, before the card knows its file's kernels", name));
  }
  const std::shared_ptr<Queue> target = findQueue(queue);
  if (!target)
    return reject(
        fmt::format("{} is launched on a queue that was never created, or was destroyed", name));
  for (std::size_t index = 0; index < kernel.parameterCount; ++index) {
    if (arguments == nullptr || arguments[index] == nullptr) {
      return reject(fmt::format("{} is launched without argument {}", name, index + 1));
    }
  }
  return askScheduler([&](Scheduler& scheduler) {
    return scheduler.submit(target,
                            std::make_unique<KernelRun>(kernel, dim, type, arguments, allTools));
  });
}

Launch::Launch(cnrtDim3_t dim, cnrtFunctionType_t type, cnrtQueue_t queue, Site site)
    : dim_(dim), type_(type), queue_(queue), site_(site) {
  if (onDevice()) emitAndExit({Check::BadLaunch, site, "a kernel cannot launch a kernel"});
  outer_ = std::exchange(innermostLaunch, this);
}

Launch::~Launch() {
  if (innermostLaunch == this) innermostLaunch = outer_;
}

void Launch::enqueue(const Kernel& kernel, void* const* arguments) {
  const Launch* launch = innermostLaunch;
  if (launch == nullptr) {
    failWith(cnrtErrorArgsInvalid,
             {.check = Check::BadLaunch,
              .site = kernel.source.site,
              .message = fmt::format(
                  "{} is called like a function; launch it with <<<>>> or cnrtInvokeKernel",
                  kernel.source.name),
              .directory = kernel.source.module->directory});
    return;
  }
  innermostLaunch = launch->outer_;
  LaunchRequest{launch->site_, launch->dim_, launch->type_, launch->queue_, cnrtErrorArgsInvalid}
      .submit(kernel, arguments);
}

}  // namespace bangcc

cnrtRet_t bangccInvokeKernel(const char* file, int line, const void* kernel, cnrtDim3_t dim,
                             cnrtFunctionType_t type, void** arguments, size_t /*reserved*/,
                             cnrtQueue_t queue) {
  const bangcc::LaunchRequest request{{file, line}, dim, type, queue, cnrtErrorArgsInvalid};
  const bangcc::Kernel* found = request.resolve(kernel);
  return found == nullptr ? bangcc::failWith(cnrtErrorInvalidKernel)
                          : request.submit(*found, arguments);
}

cnrtRet_t cnrtInvokeKernel(const void* kernel, cnrtDim3_t dim, cnrtFunctionType_t type,
                           void** arguments, size_t reserved, cnrtQueue_t queue) {
  return bangccInvokeKernel(nullptr, 0, kernel, dim, type, arguments, reserved, queue);
}
