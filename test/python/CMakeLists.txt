set(BANGCC_TEST_PYTHON "" CACHE FILEPATH "A Python with PyTorch and pytest; without it, their tests do not run")
if(BANGCC_TEST_PYTHON)
  add_test(NAME python COMMAND "${BANGCC_TEST_PYTHON}" -m pytest -q -p no:cacheprovider
    "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/samples/layer-norm")
  set(environment
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python" PYTHONDONTWRITEBYTECODE=1
    "BANGCC_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache"
    "TORCH_EXTENSIONS_DIR=${CMAKE_CURRENT_BINARY_DIR}/extensions")
  set_tests_properties(python PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 1200)
endif()
