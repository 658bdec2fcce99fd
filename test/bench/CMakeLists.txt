find_package(PkgConfig REQUIRED)
pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)

add_executable(gemm_bench gemm_bench.cpp)
target_link_libraries(gemm_bench PRIVATE gemm_steps PkgConfig::OpenBLAS fmt::fmt)

add_executable(intrinsics_bench)
bangcc_target_sources(intrinsics_bench ARCH mtp_592 OPTIONS -O3 -march=native SOURCES intrinsics_bench.mlu)
target_link_libraries(intrinsics_bench PRIVATE PkgConfig::OpenBLAS)
set_target_properties(intrinsics_bench PROPERTIES LINKER_LANGUAGE CXX)
