find_package(PkgConfig REQUIRED)
pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)

add_executable(gemm_bench gemm_bench.cpp)
target_link_libraries(gemm_bench PRIVATE gemm_steps PkgConfig::OpenBLAS fmt::fmt)
