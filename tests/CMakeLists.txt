find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *Test.cpp support/*.cpp)
add_executable(tensor-lsp-tests ${sources})
target_link_libraries(tensor-lsp-tests PRIVATE tensor-lsp-server GTest::gmock_main)
target_precompile_headers(tensor-lsp-tests PRIVATE <gmock/gmock.h> <mlir/IR/BuiltinOps.h> <nlohmann/json.hpp>)
add_dependencies(tensor-lsp-tests tensor-lsp)
target_compile_options(tensor-lsp-tests PRIVATE -O0)
target_compile_definitions(tensor-lsp-tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  TENSOR_LSP_BINARY="$<TARGET_FILE:tensor-lsp>" FILECHECK="${LLVM_TOOLS_BINARY_DIR}/FileCheck")
gtest_discover_tests(tensor-lsp-tests DISCOVERY_MODE PRE_TEST)
