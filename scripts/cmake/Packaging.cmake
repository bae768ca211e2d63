# `cmake --install` and CPack. The component `runtime` is the program, and all that the packages
# hold; `sdk` is the CMake package for builds that add dialects.

include(GNUInstallDirs)
install(TARGETS tensor-lsp COMPONENT runtime)
install(FILES LICENSE README.md DESTINATION "${CMAKE_INSTALL_DOCDIR}" COMPONENT runtime)
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}" COMPONENT runtime)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/TensorLsp")
set_target_properties(tensor-lsp-server PROPERTIES EXPORT_NAME Server)
target_compile_features(tensor-lsp-server PUBLIC cxx_std_20)
install(TARGETS tensor-lsp-server tensor-lsp-rewrites tensor-lsp-analysis EXPORT TensorLsp
        COMPONENT sdk INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES server/Main.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/tensor-lsp" COMPONENT sdk)
install(EXPORT TensorLsp NAMESPACE TensorLsp:: FILE TensorLspTargets.cmake DESTINATION "${package_dir}" COMPONENT sdk)
install(FILES scripts/cmake/TensorLspConfig.cmake scripts/cmake/StaticMlir.cmake
        DESTINATION "${package_dir}" COMPONENT sdk)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};${PROJECT_NAME};runtime;/")
set(CPACK_MONOLITHIC_INSTALL ON)
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_SOURCE_DIR}/dist")
set(CPACK_PACKAGE_FILE_NAME "tensor-lsp-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The tensor-lsp project")
set(CPACK_PACKAGE_DESCRIPTION "Checks MLIR as it is typed, and offers rewrites as code actions.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
include(CPack)
