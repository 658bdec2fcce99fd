cmake_minimum_required(VERSION 4.4)
project(bangcc VERSION 0.1.0 DESCRIPTION "BANG C for ordinary processors" LANGUAGES C CXX)

option(BANGCC_BUILD_SAMPLES "Build the samples" ${PROJECT_IS_TOP_LEVEL})
option(BANGCC_BUILD_TESTS "Build the tests and benchmarks" OFF)
option(BANGCC_WERROR "Make warnings errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "bangcc needs GCC 16 or later, but this is ${CMAKE_CXX_COMPILER_VERSION}")
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${BANGCC_WERROR})
add_compile_options(-Wall -Wextra)

find_package(fmt 9 REQUIRED)
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

# Compiles the files as one, so that their headers are read once. Clang's analyzer looks into
# included sources only if that file's name has "UnifiedSource" in it.
function(bangcc_unify target group)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP UnifiedSource_${group})
endfunction()

add_subdirectory(runtime)
add_subdirectory(lib)
add_subdirectory(tools/bangcc)

# The build folder is laid out like an installed prefix.
include(CMakePackageConfigHelpers)
set(package_directory share/cmake/bangcc)
foreach(file IN ITEMS bangccConfig.cmake bangccTargetSources.cmake editor/CMakeLists.txt)
  configure_file(cmake/${file} ${package_directory}/${file} COPYONLY)
endforeach()
write_basic_package_version_file(${package_directory}/bangccConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(DIRECTORY "${PROJECT_BINARY_DIR}/${package_directory}/" DESTINATION ${package_directory})
include(cmake/bangccTargetSources.cmake)

# Where projects look in the vendor's toolkit.
configure_file(cmake/FindBANG.cmake cmake/modules/FindBANG.cmake COPYONLY)
file(CONFIGURE OUTPUT version.txt CONTENT "Neuware Version 3.14.0\n")
install(FILES cmake/FindBANG.cmake DESTINATION cmake/modules)
install(FILES "${PROJECT_BINARY_DIR}/version.txt" DESTINATION .)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/packages.cmake)
endif()

if(BANGCC_BUILD_SAMPLES OR BANGCC_BUILD_TESTS)
  add_subdirectory(samples)
endif()
if(BANGCC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
