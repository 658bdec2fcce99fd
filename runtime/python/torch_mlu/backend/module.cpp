// What the package's Python code calls. A stream goes by its id.
#include "backend.h"

#include <bangcc/bindings.h>

namespace torch_mlu {
namespace {

MLUStream streamOf(c10::StreamId id) {
  return MLUStream(c10::Stream(c10::Stream::UNSAFE, theDevice, id));
}

void start(const std::string& chip, pybind11::function deliver) {
  TORCH_CHECK_VALUE(bangccSetDefaultChip(chip.c_str()), "bangcc has no model of the chip '", chip,
                    "'; see BANGCC_ARCH and TORCH_BANG_ARCH_LIST");
  deliverReportsTo(std::move(deliver));
}

pybind11::tuple properties() {
  const DeviceProp& device = *getDeviceProperties(0);
  return pybind11::make_tuple(device.name, device.major, device.minor, device.total_memory,
                              device.cluster_count, device.core_num_per_cluster,
                              device.multi_processor_count, device.isa_version, device.nram_size);
}

pybind11::tuple memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  bangccReclaimTensors();
  TORCH_CNRT_CHECK(cnrtMemGetInfo(&free, &total));
  return pybind11::make_tuple(allocatedBytes(), peakBytes(), free, total);
}

}  // namespace
}  // namespace torch_mlu

PYBIND11_MODULE(backend, module) {
  using namespace torch_mlu;
  const pybind11::call_guard<pybind11::gil_scoped_release> waits;

  module.attr("device_type") = static_cast<int>(deviceType);
  module.def("start", start);
  module.def("register_operators", registerOperators);
  module.def("properties", properties);
  module.def("synchronize", synchronize, waits);
  module.def("memory", memory);
  module.def("reset_peak", resetPeak);
  module.def("reclaim", bangccReclaimTensors);

  module.def("stream_from_pool", [] { return getStreamFromPool().id(); });
  module.def("current_stream", [] { return getCurrentMLUStream().id(); });
  module.def("set_stream", [](c10::StreamId id) { setCurrentMLUStream(streamOf(id)); });
  module.def("query_stream", [](c10::StreamId id) { return streamOf(id).query(); });
  module.def("synchronize_stream", [](c10::StreamId id) { streamOf(id).synchronize(); }, waits);

  pybind11::class_<MLUEvent>(module, "Event")
      .def(pybind11::init([] { return MLUEvent(CNRT_NOTIFIER_DEFAULT); }))
      .def("place", [](const MLUEvent& event, c10::StreamId id) { event.place(streamOf(id)); })
      .def("wait", [](const MLUEvent& event, c10::StreamId id) { event.wait(streamOf(id)); })
      .def("query", &MLUEvent::query)
      .def("synchronize", &MLUEvent::synchronize, waits)
      .def("elapsed_time", &MLUEvent::elapsed_time, waits);
}
