find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(runtime_tests ${sources})
target_compile_definitions(runtime_tests PRIVATE __BANG__ BANGCC_EMITTED)
target_compile_options(runtime_tests PRIVATE -O1 -fno-strict-aliasing -ffp-contract=off)
target_link_libraries(runtime_tests PRIVATE bangcc::cnrt cndev cndrv GTest::gtest_main)

# Both are read once, as a process starts.
set(instruction_sets avx512 avx2 baseline)
set(worker_counts 2 16 1)
foreach(isa threads IN ZIP_LISTS instruction_sets worker_counts)
  add_test(NAME runtime-${isa}-${threads} COMMAND runtime_tests --gtest_brief=1)
  set_tests_properties(runtime-${isa}-${threads} PROPERTIES
    ENVIRONMENT "BANGCC_ISA=${isa};BANGCC_THREADS=${threads};BANGCC_EXITCODE=0" TIMEOUT 300)
endforeach()
