add_subdirectory(bench)
add_subdirectory(docs)
add_subdirectory(python)
add_subdirectory(unit)
add_subdirectory(sweep)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(BANGCC_LIT lit HINTS "${LLVM_TOOLS_BINARY_DIR}" REQUIRED)
add_test(NAME lit COMMAND Python3::Interpreter "${BANGCC_LIT}" --verbose --succinct --no-progress-bar
  "--param=prefix=${PROJECT_BINARY_DIR}" "--param=llvm_tools=${LLVM_TOOLS_BINARY_DIR}"
  "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(lit PROPERTIES RUN_SERIAL TRUE TIMEOUT 1200)
