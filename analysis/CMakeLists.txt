tensor_lsp_layer(tensor-lsp-analysis TensorLsp::StaticMlir)

# The documentation of every op, from the .td files of the MLIR that we build against.
find_program(MLIR_TBLGEN mlir-tblgen HINTS "${LLVM_TOOLS_BINARY_DIR}" NO_DEFAULT_PATH REQUIRED)
set(op_docs "${CMAKE_CURRENT_BINARY_DIR}/OpDocs.md")
set(generator "${PROJECT_SOURCE_DIR}/scripts/cmake/GenerateOpDocs.cmake")
add_custom_command(OUTPUT "${op_docs}" DEPENDS "${generator}" "${MLIR_TBLGEN}" VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DTBLGEN=${MLIR_TBLGEN}" "-DINCLUDES=${MLIR_INCLUDE_DIRS};${LLVM_INCLUDE_DIRS}"
          "-DOUTPUT=${op_docs}" -P "${generator}")
set_source_files_properties(describe/OpDocs.cpp PROPERTIES OBJECT_DEPENDS "${op_docs}"
  COMPILE_DEFINITIONS "OP_DOCS=\"${op_docs}\"" SKIP_PRECOMPILE_HEADERS ON)
