// The old generation's launches, with each argument in an 8-byte slot.
#include <fmt/format.h>

#include <cstring>
#include <vector>

#include "cnrt/handles.h"
#include "cnrt/kernel_registry.h"
#include "cnrt/launch.h"
#include "support/immortal.h"

using namespace bangcc;

namespace {

using Slot = std::uint64_t;
using ParamsBuffers = Handles<cnrtKernelParamsBuffer_t, std::vector<Slot>>;

struct InitParam {
  const void* kernel = nullptr;
};
using InitParams = Handles<cnrtKernelInitParam_t, InitParam>;

constexpr cnrtRet_t invalid = CNRT_RET_ERR_INVALID;

}  // namespace

cnrtRet_t cnrtGetKernelParamsBuffer(cnrtKernelParamsBuffer_t* params) {
  return immortal<ParamsBuffers>().create(params, invalid);
}

cnrtRet_t cnrtKernelParamsBufferAddParam(cnrtKernelParamsBuffer_t params, const void* data,
                                         size_t bytes) {
  const auto slots = immortal<ParamsBuffers>().find(params);
  if (!slots || data == nullptr || bytes > sizeof(Slot)) return failWith(invalid);
  std::memcpy(&slots->emplace_back(), data, bytes);
  return cnrtSuccess;
}

cnrtRet_t cnrtCopyKernelParamsBuffer(cnrtKernelParamsBuffer_t dst, cnrtKernelParamsBuffer_t src) {
  const auto to = immortal<ParamsBuffers>().find(dst);
  const auto from = immortal<ParamsBuffers>().find(src);
  if (!to || !from) return failWith(invalid);
  *to = *from;
  return cnrtSuccess;
}

cnrtRet_t cnrtDestroyKernelParamsBuffer(cnrtKernelParamsBuffer_t params) {
  return immortal<ParamsBuffers>().destroy(params, invalid);
}

cnrtRet_t cnrtCreateKernelInitParam(cnrtKernelInitParam_t* init) {
  return immortal<InitParams>().create(init, invalid);
}

cnrtRet_t cnrtInitKernelMemory(const void* kernel, cnrtKernelInitParam_t init) {
  const auto param = immortal<InitParams>().find(init);
  if (!param || findKernel(kernel) == nullptr) return failWith(invalid);
  param->kernel = kernel;
  return cnrtSuccess;
}

cnrtRet_t cnrtDestroyKernelInitParamAndMemory(cnrtKernelInitParam_t init) {
  return immortal<InitParams>().destroy(init, invalid);
}

cnrtRet_t bangccInvokeKernel_V2(const char* file, int line, const void* kernel, cnrtDim3_t dim,
                                cnrtKernelParamsBuffer_t params, cnrtFunctionType_t type,
                                cnrtQueue_t queue) {
  const LaunchRequest request{{file, line}, dim, type, queue, invalid};
  const Kernel* found = request.resolve(kernel);
  if (found == nullptr) return invalid;
  const char* name = found->source.name;
  const auto slots = immortal<ParamsBuffers>().find(params);
  if (!slots) {
    return request.reject(fmt::format(
        "{} is launched with a parameter buffer that was never created, or was destroyed", name));
  }
  if (slots->size() < found->parameterCount) {
    return request.reject(fmt::format("{} takes {} parameters, but the buffer holds {}", name,
                                      found->parameterCount, slots->size()));
  }

  std::vector<void*> arguments;
  for (std::size_t index = 0; index < found->parameterCount; ++index) {
    if (found->parameters[index].size > sizeof(Slot)) {
      return request.reject(
          fmt::format("parameter {} of {} is {} bytes, but a parameter buffer holds {} for each",
                      index + 1, name, found->parameters[index].size, sizeof(Slot)));
    }
    arguments.push_back(&(*slots)[index]);
  }
  return request.submit(*found, arguments.data());
}

// Extra can only ask for particular clusters, which no program can tell apart.
cnrtRet_t bangccInvokeKernel_V3(const char* file, int line, const void* kernel,
                                cnrtKernelInitParam_t init, cnrtDim3_t dim,
                                cnrtKernelParamsBuffer_t params, cnrtFunctionType_t type,
                                cnrtQueue_t queue, void* /*extra*/) {
  const auto param = immortal<InitParams>().find(init);
  if (findKernel(kernel) != nullptr && (!param || param->kernel != kernel)) {
    return failWith(param && param->kernel == nullptr ? CNRT_RET_ERR_INIT : invalid,
                    {Check::BadLaunch,
                     {file, line},
                     "the init parameter was not given to cnrtInitKernelMemory with this kernel"});
  }
  return bangccInvokeKernel_V2(file, line, kernel, dim, params, type, queue);
}

cnrtRet_t cnrtInvokeKernel_V2(const void* kernel, cnrtDim3_t dim, cnrtKernelParamsBuffer_t params,
                              cnrtFunctionType_t type, cnrtQueue_t queue) {
  return bangccInvokeKernel_V2(nullptr, 0, kernel, dim, params, type, queue);
}

cnrtRet_t cnrtInvokeKernel_V3(const void* kernel, cnrtKernelInitParam_t init, cnrtDim3_t dim,
                              cnrtKernelParamsBuffer_t params, cnrtFunctionType_t type,
                              cnrtQueue_t queue, void* extra) {
  return bangccInvokeKernel_V3(nullptr, 0, kernel, init, dim, params, type, queue, extra);
}
