// As much of OpenCL as the peers need.
#pragma once

#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

#include "comparison.h"

// Buffers and kernels last until the process ends.
class Pocl {
 public:
  explicit Pocl(const char* source) {
    cl_device_id device = findDevice();
    context_ = create(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
    queue_ = create(clCreateCommandQueueWithProperties, context_, device, nullptr);
    program_ = create(clCreateProgramWithSource, context_, 1, &source, nullptr);
    check(clBuildProgram(program_, 1, &device, "-w", nullptr, nullptr));
  }

  cl_mem buffer(std::vector<float> values) const {
    return create(clCreateBuffer, context_, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float),
                  values.data());
  }

  std::vector<float> read(cl_mem buffer, std::size_t count) const {
    std::vector<float> values(count);
    check(clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, count * sizeof(float), values.data(), 0,
                              nullptr, nullptr));
    return values;
  }

  // Gives a function that launches the kernel and waits for it.
  template <class... Arguments>
  std::function<void()> launcher(const char* name, const std::vector<std::size_t>& items,
                                 const std::vector<std::size_t>& group,
                                 Arguments... arguments) const {
    cl_kernel kernel = create(clCreateKernel, program_, name);
    [[maybe_unused]] cl_uint index = 0;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed as its handle
    (check(clSetKernelArg(kernel, index++, sizeof(Arguments), static_cast<void*>(&arguments))),
     ...);
    return [=, queue = queue_] {
      check(clEnqueueNDRangeKernel(queue, kernel, items.size(), nullptr, items.data(), group.data(),
                                   0, nullptr, nullptr));
      check(clFinish(queue));
    };
  }

 private:
  static void check(cl_int status) {
    if (status != CL_SUCCESS) fail("OpenCL, with status " + std::to_string(status));
  }

  template <class Handle, class... Parameters, class... Arguments>
  static Handle create(Handle (*function)(Parameters...), Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    Handle handle = function(arguments..., &status);
    check(status);
    return handle;
  }

  static cl_device_id findDevice() {
    cl_uint count = 0;
    check(clGetPlatformIDs(0, nullptr, &count));
    std::vector<cl_platform_id> platforms(count);
    check(clGetPlatformIDs(count, platforms.data(), nullptr));
    cl_device_id device = nullptr;
    for (cl_platform_id platform : platforms) {
      char name[256] = "";
      check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, nullptr));
      if (std::string(name) == "Portable Computing Language")
        check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
    }
    require(device != nullptr, "finding PoCL");
    return device;
  }

  cl_context context_;
  cl_command_queue queue_;
  cl_program program_;
};
