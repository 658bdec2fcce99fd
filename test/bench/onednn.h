// A convolution by oneDNN 2, in the layouts that it likes best.
#pragma once

#include <dnnl.h>

#include <array>

#include "comparison.h"
#include "matrix_shapes.h"

inline void checkOneDnn(dnnl_status_t status) {
  if (status != dnnl_success) fail("oneDNN, with status " + std::to_string(status));
}

// Its objects last until the process ends.
class OneDnnConv {
 public:
  // Channels come last in both. Changing the layouts is not part of run.
  template <class T>
  OneDnnConv(const ConvShape& s, std::vector<T> images, std::vector<T> filters) {
    checkOneDnn(dnnl_engine_create(&engine_, dnnl_cpu, 0));
    checkOneDnn(dnnl_stream_create(&stream_, engine_, dnnl_stream_default_flags));
    const dnnl_data_type_t type = sizeof(T) == 1 ? dnnl_s8 : dnnl_f32;
    const Sides in = {s.images, s.channels, s.height, s.width};
    const Sides weights = {s.filters, s.channels, s.window, s.window};
    out_ = {s.images, s.filters, s.outHeight(), s.outWidth()};
    const dnnl_memory_desc_t any[] = {describe(in, type, dnnl_format_tag_any),
                                      describe(weights, type, dnnl_format_tag_any),
                                      describe(out_, dnnl_f32, dnnl_format_tag_any)};
    const dnnl_dims_t strides = {s.stride, s.stride};
    const dnnl_dims_t padding = {};
    dnnl_convolution_desc_t operation;
    checkOneDnn(dnnl_convolution_forward_desc_init(&operation, dnnl_forward_inference,
                                                   dnnl_convolution_direct, &any[0], &any[1],
                                                   nullptr, &any[2], strides, padding, padding));
    dnnl_primitive_desc_t plan = nullptr;
    checkOneDnn(dnnl_primitive_desc_create(&plan, &operation, nullptr, engine_, nullptr));
    checkOneDnn(dnnl_primitive_create(&convolution_, plan));
    const auto chosen = [&](dnnl_query_t what) {
      return memory(*dnnl_primitive_desc_query_md(plan, what, 0), DNNL_MEMORY_ALLOCATE);
    };
    arguments_ = {{{DNNL_ARG_SRC, chosen(dnnl_query_src_md)},
                   {DNNL_ARG_WEIGHTS, chosen(dnnl_query_weights_md)},
                   {DNNL_ARG_DST, chosen(dnnl_query_dst_md)}}};
    reorder(memory(describe(in, type, dnnl_nhwc), images.data()), arguments_[0].memory);
    reorder(memory(describe(weights, type, dnnl_ohwi), filters.data()), arguments_[1].memory);
  }

  void run() const { execute(convolution_, arguments_); }

  std::vector<float> read() const {
    std::vector<float> values(out_[0] * out_[1] * out_[2] * out_[3]);
    reorder(arguments_[2].memory, memory(describe(out_, dnnl_f32, dnnl_nhwc), values.data()));
    return values;
  }

 private:
  using Sides = std::array<dnnl_dim_t, 4>;

  static dnnl_memory_desc_t describe(Sides sides, dnnl_data_type_t type, dnnl_format_tag_t layout) {
    dnnl_memory_desc_t description;
    checkOneDnn(dnnl_memory_desc_init_by_tag(&description, 4, sides.data(), type, layout));
    return description;
  }

  dnnl_memory_t memory(const dnnl_memory_desc_t& description, void* data) const {
    dnnl_memory_t result = nullptr;
    checkOneDnn(dnnl_memory_create(&result, &description, engine_, data));
    return result;
  }

  template <std::size_t Count>
  void execute(dnnl_primitive_t primitive,
               const std::array<dnnl_exec_arg_t, Count>& arguments) const {
    checkOneDnn(dnnl_primitive_execute(primitive, stream_, Count, arguments.data()));
    checkOneDnn(dnnl_stream_wait(stream_));
  }

  void reorder(dnnl_memory_t from, dnnl_memory_t to) const {
    const dnnl_memory_desc_t* source = nullptr;
    const dnnl_memory_desc_t* destination = nullptr;
    checkOneDnn(dnnl_memory_get_memory_desc(from, &source));
    checkOneDnn(dnnl_memory_get_memory_desc(to, &destination));
    dnnl_primitive_desc_t plan = nullptr;
    checkOneDnn(
        dnnl_reorder_primitive_desc_create(&plan, source, engine_, destination, engine_, nullptr));
    dnnl_primitive_t primitive = nullptr;
    checkOneDnn(dnnl_primitive_create(&primitive, plan));
    execute<2>(primitive, {{{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}}});
  }

  dnnl_engine_t engine_ = nullptr;
  dnnl_stream_t stream_ = nullptr;
  dnnl_primitive_t convolution_ = nullptr;
  std::array<dnnl_exec_arg_t, 3> arguments_{};
  Sides out_{};
};
