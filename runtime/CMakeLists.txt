# Each layer is a folder and a target, and can include only itself and those before it.
set(bangcc_layers support compute memory report exec ops observers cnrt bindings)
set(bangcc_layers ${bangcc_layers} PARENT_SCOPE)
foreach(layer IN LISTS bangcc_layers)
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/layers/${layer}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${layer}"
    "${CMAKE_CURRENT_BINARY_DIR}/layers/${layer}/${layer}" SYMBOLIC)
endforeach()

# The tests make further copies, with the compiler's sanitizers. They add to ${target}_options.
function(bangcc_add_runtime target directory highway_targets)
  set(root "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS context)
  find_package(hwy 1.0.3 REQUIRED)
  find_package(nlohmann_json 3.11 REQUIRED)
  find_package(Threads REQUIRED)

  set(below ${target}_options)
  add_library(${below} INTERFACE)
  target_include_directories(${below} INTERFACE "${root}/include")
  target_compile_definitions(${below} INTERFACE BANGCC_BUILDING_RUNTIME BANGCC_NO_CALL_SITES)
  target_compile_options(${below} INTERFACE -fno-strict-aliasing -ffp-contract=off -fno-math-errno
    "--include=${root}/support/thread_sanitizer.h" -fno-trapping-math $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
  target_link_libraries(${below} INTERFACE Boost::context fmt::fmt hwy::hwy
    nlohmann_json::nlohmann_json Threads::Threads)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
    target_compile_options(${below} INTERFACE -mssse3)
    target_compile_definitions(${below} INTERFACE
      "HWY_DISABLED_TARGETS=(~(${highway_targets}|HWY_EMU128|HWY_SCALAR))")
  else()
    target_compile_definitions(${below} INTERFACE HWY_COMPILE_ONLY_STATIC)
  endif()

  add_library(${target} SHARED)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME cnrt LIBRARY_OUTPUT_DIRECTORY "${directory}")
  target_include_directories(${target} INTERFACE
    "$<BUILD_INTERFACE:${bangcc_BINARY_DIR}/include>" "$<INSTALL_INTERFACE:include>")
  # Worker threads and exit handlers outlive a dlclose.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)

  foreach(layer IN LISTS bangcc_layers)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${root}/${layer}/*.cpp")
    add_library(${target}_${layer} OBJECT ${sources})
    # Highway includes each file of compute again by its name.
    if(NOT layer STREQUAL "compute")
      bangcc_unify(${target}_${layer} ${layer} ${sources})
    endif()
    set_target_properties(${target}_${layer} PROPERTIES
      CXX_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
    target_include_directories(${target}_${layer} PUBLIC "${bangcc_BINARY_DIR}/runtime/layers/${layer}")
    target_link_libraries(${target}_${layer} PUBLIC ${below})
    set(below ${target}_${layer})
    target_link_libraries(${target} PRIVATE ${below})
  endforeach()

  file(GLOB sources "${root}/observers/profile/*.cpp")
  bangcc_unify(${target}_observers profile ${sources})
  target_include_directories(${target}_observers PRIVATE "${bangcc_BINARY_DIR}/runtime")
  set_property(SOURCE "${root}/cnrt/kernel_registry.cpp" PROPERTY COMPILE_DEFINITIONS ${bangcc_interface})
  # GCC would copy or move branches of the scalar semantics, and then leave their loops scalar.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    set_property(SOURCE "${root}/compute/loops.cpp" "${root}/compute/convert.cpp" "${root}/compute/activate.cpp"
      PROPERTY COMPILE_OPTIONS -fno-thread-jumps -fno-tree-pre -fno-tree-sink -fno-split-paths
      -fno-tree-dominator-opts -fvect-cost-model=unlimited)
  endif()
  # Callers store arguments member by member, and a wider load of those has to wait.
  target_compile_options(${target}_ops PRIVATE -fno-tree-slp-vectorize)
  # The fast path needs its operands in registers, and GCC splits only small objects by default.
  target_compile_options(${target}_ops PRIVATE
    $<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=1024>)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64")
    target_compile_options(${target}_compute PRIVATE "--include=${root}/compute/arm_vectors.h")
  endif()
endfunction()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" include/*)
set(hash "")
foreach(header IN LISTS headers)
  configure_file("${header}" "${PROJECT_BINARY_DIR}/${header}" COPYONLY)
  file(MD5 "${CMAKE_CURRENT_SOURCE_DIR}/${header}" header_hash)
  string(MD5 hash "${hash}${header_hash}")
endforeach()
# Objects record it, so that the library can refuse those built with other headers.
string(SUBSTRING "${hash}" 0 8 hash)
set(bangcc_interface "BANGCC_INTERFACE_HASH=0x${hash}U")
set(bangcc_interface "${bangcc_interface}" PARENT_SCOPE)

file(READ observers/profile/page.html page)
file(CONFIGURE OUTPUT profile_page.inc CONTENT "R\"page(@page@)page\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS observers/profile/page.html)

# Each instruction set is compiled separately, so only those that differ in speed are kept.
set(BANGCC_HIGHWAY_TARGETS "HWY_SSSE3|HWY_AVX2|HWY_AVX3" CACHE STRING "The x86 instruction sets to compile for")
bangcc_add_runtime(cnrt "${PROJECT_BINARY_DIR}/lib64" "${BANGCC_HIGHWAY_TARGETS}")
add_library(bangcc::cnrt ALIAS cnrt)

find_package(Boost 1.74 REQUIRED CONFIG)
add_library(cndrv SHARED cndrv/queries.cpp)
add_library(cndev SHARED cndev/peaks.cpp)
add_library(cnnl SHARED cnnl/handle.cpp cnnl/tensor.cpp)
foreach(library IN ITEMS cndrv cndev cnnl)
  target_include_directories(${library} PRIVATE . include)
  target_compile_definitions(${library} PRIVATE BANGCC_NO_CALL_SITES)
  target_link_libraries(${library} PRIVATE cnrt Boost::headers)
endforeach()
set_target_properties(cndrv cndev cnnl PROPERTIES
  INSTALL_RPATH "$ORIGIN"
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib64")

# Build scripts name these whether they use them or not. An empty linker script satisfies -l, and
# leaves the program with nothing to load.
foreach(library IN ITEMS bangc cnml cnnl_extra cnpapi)
  set(script "${PROJECT_BINARY_DIR}/lib64/lib${library}.so")
  file(CONFIGURE OUTPUT "${script}" CONTENT "/* bangcc implements nothing of this library. */\n")
  install(FILES "${script}" DESTINATION lib64)
endforeach()

# The vendor splits bang.h into these, and programs include them by name.
foreach(part IN ITEMS device_functions device_functions_decls device_functions_math device_types math_decls)
  set(header "${PROJECT_BINARY_DIR}/include/bang_${part}.h")
  file(CONFIGURE OUTPUT "${header}" CONTENT "#include \"bang.h\"\n")
  install(FILES "${header}" DESTINATION include)
endforeach()

add_subdirectory(python)

install(TARGETS cnrt cndrv cndev cnnl LIBRARY DESTINATION lib64)
install(DIRECTORY include DESTINATION .)
