# How the project's own code is compiled: one set of flags and one precompiled header.

add_compile_options(-Wall -Wextra -fno-pie)
add_link_options(-no-pie)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_compile_options(-fpch-instantiate-templates "SHELL:-Xclang -fno-pch-timestamp")
endif()
if(TENSOR_LSP_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=vptr,function -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

# tensor_lsp_layer(NAME DEPENDENCY...): a static library of every source below this folder.
function(tensor_lsp_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>"
                                            "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}>")
  target_link_libraries(${name} PUBLIC ${ARGN})
  if(name STREQUAL "tensor-lsp-analysis")
    target_precompile_headers(${name} PRIVATE "${PROJECT_SOURCE_DIR}/analysis/Precompiled.h")
  else()
    target_precompile_headers(${name} REUSE_FROM tensor-lsp-analysis)
  endif()
endfunction()
