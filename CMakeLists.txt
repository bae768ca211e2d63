cmake_minimum_required(VERSION 3.25)
project(tensor-lsp VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A language server that offers MLIR rewrites as small, safe edits")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
option(BUILD_TESTING "Build the tests" ON)
option(TENSOR_LSP_SANITIZE "Build with ASan and UBSan, and build the fuzzers" OFF)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/scripts/cmake")
include(StaticMlir)
include(Layer)

add_subdirectory(analysis)
add_subdirectory(rewrites)
add_subdirectory(server)
include(Packaging)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
