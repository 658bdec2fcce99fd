# find_package(bangcc): the targets bangcc::bangcc and bangcc::cnrt, and bangcc_target_sources.
# Paths are found from this file's place, so the prefix can be moved.
get_filename_component(bangcc_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET bangcc::bangcc)
  add_executable(bangcc::bangcc IMPORTED)
  set_target_properties(bangcc::bangcc PROPERTIES IMPORTED_LOCATION "${bangcc_PREFIX}/bin/bangcc")
  add_library(bangcc::cnrt SHARED IMPORTED)
  set_target_properties(bangcc::cnrt PROPERTIES
    IMPORTED_LOCATION "${bangcc_PREFIX}/lib64/libcnrt.so"
    INTERFACE_INCLUDE_DIRECTORIES "${bangcc_PREFIX}/include")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/bangccTargetSources.cmake")
