find_package(GTest REQUIRED)

add_executable(intrinsics_sweep EXCLUDE_FROM_ALL
  main.cpp table.cpp ../unit/harness.cpp ../unit/numbers.cpp)
target_include_directories(intrinsics_sweep PRIVATE "${PROJECT_SOURCE_DIR}/runtime" ../unit)
target_compile_definitions(intrinsics_sweep PRIVATE __BANG__ BANGCC_EMITTED)
set_property(SOURCE ../unit/harness.cpp PROPERTY COMPILE_DEFINITIONS ${bangcc_interface})
set(BANGCC_SWEEP_MARCH native CACHE STRING "The processor that the sweep's plain loops are built for")
target_compile_options(intrinsics_sweep PRIVATE
  -O3 -march=${BANGCC_SWEEP_MARCH} -fno-strict-aliasing -fno-math-errno)
target_link_libraries(intrinsics_sweep PRIVATE bangcc::cnrt fmt::fmt GTest::gtest)
