find_package(nlohmann_json 3.11 REQUIRED)
find_package(Boost 1.74 REQUIRED)

tensor_lsp_layer(tensor-lsp-server tensor-lsp-rewrites)
target_link_libraries(tensor-lsp-server PUBLIC "$<BUILD_INTERFACE:nlohmann_json::nlohmann_json>"
                                               "$<BUILD_INTERFACE:Boost::headers>")
target_link_options(tensor-lsp-server INTERFACE -no-pie LINKER:--gc-sections LINKER:--as-needed
  # Keeps the static initializers of LLVM on a few pages.
  LINKER:-z,keep-text-section-prefix)
file(CONFIGURE OUTPUT Version.inc CONTENT "\"${PROJECT_VERSION}\"\n")

add_executable(tensor-lsp main.cpp)
target_link_libraries(tensor-lsp PRIVATE tensor-lsp-server)
target_link_options(tensor-lsp PRIVATE -static-libstdc++ -static-libgcc)
set_target_properties(tensor-lsp PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
