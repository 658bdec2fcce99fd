# The packages, laid out under python/ in the build folder as they are in an installed prefix.
set(packages "${PROJECT_BINARY_DIR}/python")
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
  *.py *.typed *.h *.cpp)
foreach(file IN LISTS files)
  configure_file("${file}" "${packages}/${file}" COPYONLY)
endforeach()

# The vendor's headers that extensions include, in old releases and new.
function(bangcc_forward_headers target)
  foreach(name IN LISTS ARGN)
    file(CONFIGURE OUTPUT "${packages}/torch_mlu/csrc/${name}.h"
      CONTENT "#pragma once\n#include <torch_mlu/${target}.h>\n")
  endforeach()
endfunction()
bangcc_forward_headers(core
  framework/core/MLUStream framework/core/MLUEvent framework/core/device framework/core/queue
  framework/core/mlu_guard framework/core/stream_guard framework/core/guard_impl
  aten/device/device aten/device/queue aten/utils/exceptions utils/Export)
bangcc_forward_headers(tensor
  framework/core/tensor_impl aten/core/tensor_impl
  aten/utils/tensor_util aten/utils/cnnl_util aten/utils/types
  aten/util/tensor_util aten/util/types aten/cnnl/cnnl_util aten/cnnl/cnnlHandle
  aten/operators/bang/bang_kernel aten/operators/bang/internal/bang_internal)

install(DIRECTORY "${packages}" DESTINATION . PATTERN __pycache__ EXCLUDE)
