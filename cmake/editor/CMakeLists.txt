# Puts one .mlu file into compile_commands.json, which leaves out custom commands. The target is never
# built. It has a folder of its own because a source's language holds for a whole folder.
cmake_policy(VERSION 4.4)
add_library(bangcc_editor_${hash} OBJECT "${source}")
set_source_files_properties("${source}" PROPERTIES LANGUAGE CXX)
set_target_properties(bangcc_editor_${hash} PROPERTIES
  COMPILE_OPTIONS "@${object}.flags" COMPILE_WARNING_AS_ERROR OFF)
