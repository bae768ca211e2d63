cmake_minimum_required(VERSION 3.25)
project(toy-lsp LANGUAGES C CXX)

find_package(TensorLsp REQUIRED)
add_executable(toy-lsp main.cpp)
target_link_libraries(toy-lsp PRIVATE TensorLsp::Server)
