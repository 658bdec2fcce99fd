cmake_policy(PUSH)
cmake_policy(VERSION 4.4)

# _bangcc_compile(result COMPILER path DIRECTORY folder FLAGS flag... SOURCES file.mlu...)
#
# Adds a rule for each file, and lists their objects in the result.
function(_bangcc_compile result)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "COMPILER;DIRECTORY" "FLAGS;SOURCES")
  set(objects "")
  set(launcher ${CMAKE_CXX_COMPILER_LAUNCHER})
  list(TRANSFORM launcher PREPEND --compiler-launcher=)
  foreach(source IN LISTS arg_SOURCES)
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(name "${source}" NAME)
    # Two folders can hold files of one name.
    string(MD5 hash "${source}")
    string(SUBSTRING "${hash}" 0 8 hash)
    string(MAKE_C_IDENTIFIER "${name}" identifier)
    set(object "${arg_DIRECTORY}/$<CONFIG>/${identifier}.${hash}.o")
    set(describe "")
    if(CMAKE_EXPORT_COMPILE_COMMANDS AND CMAKE_CXX_COMPILER_LOADED)
      set(describe COMMAND "${arg_COMPILER}" ${arg_FLAGS} --editor-flags "${source}" -o "${object}.flags")
      string(MD5 hash "${object}")
      add_subdirectory("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/editor" "${arg_DIRECTORY}/${hash}" EXCLUDE_FROM_ALL)
    endif()
    add_custom_command(
      OUTPUT "${object}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${arg_DIRECTORY}/$<CONFIG>"
      ${describe}
      COMMAND "${arg_COMPILER}" ${launcher} ${arg_FLAGS} -MD -MF "${object}.d" -c "${source}" -o "${object}"
      DEPENDS "${source}" "$<TARGET_FILE:bangcc::bangcc>"
      DEPFILE "${object}.d"
      COMMENT "Building BANG C object ${name}"
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND objects "${object}")
  endforeach()
  set(${result} "${objects}" PARENT_SCOPE)
endfunction()

# bangcc_target_sources(target [ARCH chip] [SANITIZE] [OPTIONS flag...] SOURCES file.mlu...)
#
# Compiles the files with the target's include paths, definitions and C++ standard, adds the objects
# to it, and links it to libcnrt.
function(bangcc_target_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SANITIZE" "ARCH" "SOURCES;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR
      "usage: bangcc_target_sources(target [ARCH chip] [SANITIZE] [OPTIONS flag...] SOURCES file.mlu...)")
  endif()
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    message(FATAL_ERROR "bangcc_target_sources needs CXX among the project's languages")
  endif()
  get_target_property(target_directory ${target} SOURCE_DIR)
  if(NOT target_directory STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    message(FATAL_ERROR "bangcc_target_sources must be called in the directory that made ${target}")
  endif()

  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  set(standard "$<TARGET_PROPERTY:${target},CXX_STANDARD>")
  set(flags
    -fPIC
    "$<$<NOT:$<STREQUAL:${includes},>>:-I$<JOIN:${includes},$<SEMICOLON>-I>>"
    "$<$<NOT:$<STREQUAL:${definitions},>>:-D$<JOIN:${definitions},$<SEMICOLON>-D>>"
    "$<$<BOOL:${standard}>:-std=gnu++${standard}>"
    "$<$<CONFIG:Debug>:-g$<SEMICOLON>-O0>"
    "$<$<CONFIG:RelWithDebInfo>:-g$<SEMICOLON>-O2>"
    "$<$<CONFIG:Release,RelWithDebInfo,MinSizeRel>:-DNDEBUG>")
  if(arg_SANITIZE)
    list(APPEND flags -fsanitize=bang)
  endif()
  if(arg_ARCH)
    list(APPEND flags "--bang-mlu-arch=${arg_ARCH}")
  endif()

  _bangcc_compile(objects COMPILER "$<TARGET_FILE:bangcc::bangcc>"
    DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.bangcc"
    FLAGS ${flags} ${arg_OPTIONS} SOURCES ${arg_SOURCES})
  target_sources(${target} PRIVATE ${objects})

  # Not target_link_libraries, which would decide between its two forms for the user's own calls.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES bangcc::cnrt)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES bangcc::cnrt)
  set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE CXX)
endfunction()

cmake_policy(POP)
