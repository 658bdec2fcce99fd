add_executable(intrinsics_page intrinsics_page.cpp)
target_link_libraries(intrinsics_page PRIVATE bangcc::cnrt)
target_compile_options(intrinsics_page PRIVATE -O0)
