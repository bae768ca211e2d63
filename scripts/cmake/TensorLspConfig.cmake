# find_package(TensorLsp) defines TensorLsp::Server. The project must enable C and CXX, as MLIR asks.
include("${CMAKE_CURRENT_LIST_DIR}/StaticMlir.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/TensorLspTargets.cmake")
