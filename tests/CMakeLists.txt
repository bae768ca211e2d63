find_package(GTest REQUIRED)
include(GoogleTest)

# The harness. Test code is not optimized, which halves the time to build it.
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(tensor-lsp-harness STATIC ${support})
target_link_libraries(tensor-lsp-harness PUBLIC tensor-lsp-server GTest::gmock)
target_precompile_headers(tensor-lsp-harness PRIVATE <gmock/gmock.h> <mlir/IR/BuiltinOps.h> <nlohmann/json.hpp>)
target_compile_options(tensor-lsp-harness PUBLIC -O0)
target_compile_definitions(tensor-lsp-harness PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  TENSOR_LSP_BINARY="$<TARGET_FILE:tensor-lsp>" LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
add_dependencies(tensor-lsp-harness tensor-lsp)

function(add_harness_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE tensor-lsp-harness)
  target_precompile_headers(${name} REUSE_FROM tensor-lsp-harness)
endfunction()

file(GLOB tests CONFIGURE_DEPENDS */*Test.cpp)
add_harness_program(tensor-lsp-tests ${tests})
target_link_libraries(tensor-lsp-tests PRIVATE GTest::gmock_main)
gtest_discover_tests(tensor-lsp-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

add_harness_program(tensor-lsp-benchmark benchmark/Benchmark.cpp benchmark/Models.cpp)

# Always compiled, so that they cannot rot; linked with libFuzzer only under the sanitizers.
foreach(name IN ITEMS Scanner Frame)
  add_library(${name}Fuzzer OBJECT fuzz/${name}Fuzzer.cpp)
  target_link_libraries(${name}Fuzzer PUBLIC tensor-lsp-server)
  if(TENSOR_LSP_SANITIZE)
    string(TOLOWER "fuzz-${name}" program)
    add_executable(${program})
    target_link_libraries(${program} PRIVATE ${name}Fuzzer)
    target_link_options(${program} PRIVATE -fsanitize=fuzzer)
  endif()
endforeach()

# The downstream example, so that the linters know how to compile it.
file(CONFIGURE OUTPUT include/tensor-lsp/Main.h CONTENT "#include \"server/Main.h\"\n")
add_library(downstream-example OBJECT EXCLUDE_FROM_ALL ../examples/downstream/main.cpp)
target_include_directories(downstream-example PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/include")
target_link_libraries(downstream-example PRIVATE tensor-lsp-server)
