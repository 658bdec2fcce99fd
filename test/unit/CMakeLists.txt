find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(runtime_test_objects OBJECT ${sources})
# Reading the headers takes most of the time, for the compiler and for clang-tidy.
file(GLOB tests *_test.cpp)
list(FILTER tests EXCLUDE REGEX ranges_test)  # its Bytes is the runtime's
bangcc_unify(runtime_test_objects tests ${tests})
target_include_directories(runtime_test_objects PRIVATE
  "${PROJECT_BINARY_DIR}/include" "${PROJECT_BINARY_DIR}/runtime/layers/support"
  "${PROJECT_BINARY_DIR}/runtime/layers/observers")
target_compile_definitions(runtime_test_objects PRIVATE __BANG__ BANGCC_EMITTED)
set_property(SOURCE harness.cpp PROPERTY COMPILE_DEFINITIONS ${bangcc_interface})
target_compile_options(runtime_test_objects PRIVATE -O1 -fno-strict-aliasing -ffp-contract=off)
target_link_libraries(runtime_test_objects PUBLIC GTest::gtest_main)
add_executable(runtime_tests)
target_link_libraries(runtime_tests PRIVATE runtime_test_objects bangcc::cnrt cndev cndrv cnnl)

# Both are read once, as a process starts.
set(instruction_sets avx512 avx2 baseline)
set(worker_counts 2 16 1)
foreach(isa threads IN ZIP_LISTS instruction_sets worker_counts)
  add_test(NAME runtime-${isa}-${threads} COMMAND runtime_tests --gtest_brief=1)
  set_tests_properties(runtime-${isa}-${threads} PROPERTIES
    ENVIRONMENT "BANGCC_ISA=${isa};BANGCC_THREADS=${threads};BANGCC_EXITCODE=0" TIMEOUT 300)
endforeach()

# The same tests with every observer on. The host's tests make mistakes on purpose.
add_test(NAME runtime-observed COMMAND runtime_tests --gtest_brief=1 --gtest_filter=-Queue.*)
set_tests_properties(runtime-observed PROPERTIES TIMEOUT 300
  ENVIRONMENT "TEST_SANITIZED=1;BANGCC_PROFILE=observed.json;BANGCC_EXITCODE=0"
  FAIL_REGULAR_EXPRESSION "bang-race;bang-async-hazard")

# The same tests on a libcnrt that the compiler's sanitizers watch. Some lit tests use it too.
function(add_watched_runtime name sanitizers)
  set(directory "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  bangcc_add_runtime(cnrt_${name} "${directory}" HWY_SSSE3)
  foreach(layer IN LISTS bangcc_layers)
    set_target_properties(cnrt_${name}_${layer} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endforeach()
  # Inline checks, forced inlining and -O1 would take GCC minutes more.
  target_compile_definitions(cnrt_${name}_options INTERFACE BANGCC_ALWAYS_INLINE=)
  target_compile_options(cnrt_${name}_options INTERFACE -Og -g1 -fsanitize=${sanitizers} -fno-sanitize-recover=all ${ARGN}
    $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>)
  add_executable(runtime_tests_${name})
  add_dependencies(runtime_tests_${name} cnrt_${name})
  target_link_options(runtime_tests_${name} PRIVATE -fsanitize=${sanitizers})
  target_link_libraries(runtime_tests_${name} PRIVATE runtime_test_objects bangcc::cnrt cndev cndrv cnnl)
  # Some linkers put a program's own path before LD_LIBRARY_PATH.
  set_target_properties(runtime_tests_${name} PROPERTIES BUILD_RPATH "${directory}")
  add_test(NAME runtime-${name} COMMAND runtime_tests_${name} --gtest_brief=1)
  set_tests_properties(runtime-${name} PROPERTIES
    ENVIRONMENT "BANGCC_THREADS=4;BANGCC_EXITCODE=0" TIMEOUT 600)
endfunction()
# Clang's library, which the lit tests link, lacks GCC's support for that check.
add_watched_runtime(address address,undefined -fno-sanitize=vptr)
add_watched_runtime(thread thread)
# The arithmetic starts no thread and takes no lock, and is the slowest layer to build.
set_target_properties(cnrt_thread_compute PROPERTIES SOURCES "${PROJECT_SOURCE_DIR}/runtime/compute/operations.h"
  LINKER_LANGUAGE CXX)
target_link_libraries(cnrt_thread PRIVATE $<TARGET_OBJECTS:cnrt_compute>)
add_dependencies(cnrt_thread cnrt_compute)
