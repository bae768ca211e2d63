# Defines TensorLsp::StaticMlir: the headers and static archives of MLIR and LLVM.
#
# MLIR's exported targets pull in the shared libLLVM. With the archives the program starts in a
# quarter of the time and needs no LLVM where it runs.

include_guard(GLOBAL)

find_program(LLVM_CONFIG NAMES llvm-config-22)
if(LLVM_CONFIG)
  execute_process(COMMAND "${LLVM_CONFIG}" --prefix OUTPUT_VARIABLE llvm_prefix
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(MLIR REQUIRED CONFIG HINTS "${llvm_prefix}")
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "tensor-lsp needs MLIR 22, and ${MLIR_DIR} is ${LLVM_PACKAGE_VERSION}")
endif()

file(GLOB archives "${LLVM_LIBRARY_DIR}/libMLIR*.a" "${LLVM_LIBRARY_DIR}/libLLVM*.a")
list(FILTER archives EXCLUDE REGEX "/lib[^/]*(Test|CAPI|Fuzz|TableGen|Tblgen|Exegesis)[^/]*$")
list(JOIN archives "," archives)
find_package(Threads REQUIRED)
find_library(ZLIB_ARCHIVE NAMES libz.a z REQUIRED)
find_library(ZSTD_ARCHIVE NAMES libzstd.a zstd REQUIRED)

add_library(TensorLsp::StaticMlir INTERFACE IMPORTED GLOBAL)
target_include_directories(TensorLsp::StaticMlir INTERFACE ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
target_link_libraries(TensorLsp::StaticMlir INTERFACE
  "$<LINK_GROUP:RESCAN,${archives}>" "${ZLIB_ARCHIVE}" "${ZSTD_ARCHIVE}" Threads::Threads ${CMAKE_DL_LIBS})
