add_executable(bangcc main.cpp)
add_executable(bangcc::bangcc ALIAS bangcc)
target_link_libraries(bangcc PRIVATE bangccCompiler)
set_target_properties(bangcc PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
  INSTALL_RPATH "${LLVM_LIBRARY_DIR}")
# What it builds needs the runtime.
add_dependencies(bangcc cnrt cndrv cndev cnnl)
install(TARGETS bangcc DESTINATION bin)

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
foreach(name IN ITEMS cncc cnas)
  file(CREATE_LINK bangcc "${PROJECT_BINARY_DIR}/bin/${name}" SYMBOLIC)
  install(FILES "${PROJECT_BINARY_DIR}/bin/${name}" DESTINATION bin)
endforeach()
