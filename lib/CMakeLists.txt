find_package(CLI11 2 REQUIRED)

add_library(bangccCompiler STATIC interface.cpp)
foreach(folder IN ITEMS Driver Frontend Translate)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  target_sources(bangccCompiler PRIVATE ${sources})
  bangcc_unify(bangccCompiler ${folder} ${sources})
endforeach()
target_include_directories(bangccCompiler PUBLIC ../include ../runtime/include)
target_include_directories(bangccCompiler PRIVATE "${PROJECT_BINARY_DIR}/runtime/layers/support")
target_include_directories(bangccCompiler SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(bangccCompiler PRIVATE
  BANGCC_VERSION="${PROJECT_VERSION}"
  BANGCC_CLANG_VERSION="${LLVM_PACKAGE_VERSION}"
  BANGCC_CLANG_HEADERS="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include"
  BANGCC_CLANG_PATH="${LLVM_TOOLS_BINARY_DIR}/clang++")
find_library(BANGCC_CLANG_LIBRARY clang-cpp PATHS "${LLVM_LIBRARY_DIR}" NO_DEFAULT_PATH REQUIRED)
target_link_libraries(bangccCompiler PRIVATE
  "${BANGCC_CLANG_LIBRARY}" LLVM CLI11::CLI11 fmt::fmt ${CMAKE_DL_LIBS})
# The time goes in Clang's library, so optimising this code would only slow the build.
target_compile_options(bangccCompiler PRIVATE $<$<NOT:$<CONFIG:None,Debug>>:-O1>)
# GCC finds null pointers in Clang's headers that are never reached.
target_compile_options(bangccCompiler PRIVATE -Wno-nonnull)
set_property(SOURCE interface.cpp PROPERTY COMPILE_DEFINITIONS ${bangcc_interface})
