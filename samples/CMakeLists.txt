# Also builds by itself: cmake -S samples -B out -DCMAKE_PREFIX_PATH=<bangcc's prefix>
cmake_minimum_required(VERSION 4.4)
project(bangcc_samples CXX)
if(NOT TARGET bangcc::bangcc)
  find_package(bangcc REQUIRED)
endif()

set(CMAKE_CXX_STANDARD 17)
set(warnings -Wall -Wextra -Werror)

add_library(gemm_steps STATIC)
target_include_directories(gemm_steps PUBLIC gemm)
bangcc_target_sources(gemm_steps ARCH MLU270 OPTIONS ${warnings} SOURCES
  gemm/step1_gdram.mlu gemm/step2_nram.mlu gemm/step3_conv.mlu gemm/step4_multicore.mlu
  gemm/step5_sram.mlu gemm/step6_pipeline.mlu gemm/padded.mlu)
add_executable(gemm_sample gemm/main.cpp)
target_link_libraries(gemm_sample PRIVATE gemm_steps)
add_executable(gemm_full_size gemm/full_size.cpp)
target_link_libraries(gemm_full_size PRIVATE gemm_steps)

add_executable(vector_add_sample)
bangcc_target_sources(vector_add_sample OPTIONS ${warnings} SOURCES vector-add/vector_add.mlu)

add_executable(transpose_sample)
bangcc_target_sources(transpose_sample OPTIONS ${warnings} SOURCES transpose/transpose.mlu)

add_executable(reduction_sample)
bangcc_target_sources(reduction_sample OPTIONS ${warnings} SOURCES reduction/reduction.mlu)
