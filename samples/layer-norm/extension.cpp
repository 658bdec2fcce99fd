// The kernels as functions of tensors.
#include <torch/extension.h>

#include "aten/utils/cnnl_util.h"
#include "layer_norm.h"

namespace {

// The kernels expect rows that follow each other.
torch::Tensor checked(const torch::Tensor& tensor, at::IntArrayRef sizes) {
  TORCH_CHECK(tensor.is_privateuseone() && tensor.sizes() == sizes,
              "expected a tensor on mlu of shape ", sizes);
  return torch_mlu::cnnl_contiguous(tensor);
}

int widthOf(const torch::Tensor& x) {
  TORCH_CHECK(x.size(-1) > 0 && x.size(-1) <= maxWidth, "a row must have 1 to ", maxWidth,
              " elements");
  return static_cast<int>(x.size(-1));
}

torch::Tensor forward(torch::Tensor x, torch::Tensor weight, torch::Tensor bias, float epsilon) {
  const int width = widthOf(x);
  x = checked(x, x.sizes());
  weight = checked(weight, width);
  bias = checked(bias, width);
  torch::Tensor y = torch::empty_like(x);
  launchForward(torch_mlu::getCurMLUStream(), y.data_ptr<float>(), x.data_ptr<float>(),
                weight.data_ptr<float>(), bias.data_ptr<float>(), x.numel() / width, width,
                epsilon);
  return y;
}

std::vector<torch::Tensor> backward(torch::Tensor dy, torch::Tensor x, torch::Tensor weight,
                                    float epsilon) {
  const int width = widthOf(x);
  dy = checked(dy, x.sizes());
  x = checked(x, x.sizes());
  weight = checked(weight, width);
  const torch::Tensor dx = torch::empty_like(x);
  const torch::Tensor dWeight = torch::empty({tasks, width}, x.options());
  const torch::Tensor dBias = torch::empty_like(dWeight);
  launchBackward(torch_mlu::getCurMLUStream(), dx.data_ptr<float>(), dWeight.data_ptr<float>(),
                 dBias.data_ptr<float>(), dy.data_ptr<float>(), x.data_ptr<float>(),
                 weight.data_ptr<float>(), x.numel() / width, width, epsilon);
  // PyTorch's operators follow the kernel in the stream, so they need no sync.
  return {dx, dWeight.sum(0), dBias.sum(0)};
}

}  // namespace

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
  module.def("forward", forward);
  module.def("backward", backward);
}
