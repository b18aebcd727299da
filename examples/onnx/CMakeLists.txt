# A project of its own, as a server that uses runebook would be.
cmake_minimum_required(VERSION 3.21)
project(serve CXX)

find_package(onnxruntime REQUIRED)
set(RUNEBOOK_COMPOSE ON)
add_subdirectory(../.. runebook)

add_executable(serve serve.cpp)
target_link_libraries(serve PRIVATE runebook::tokenizer onnxruntime::onnxruntime)
# conda-forge puts the headers deeper than the package says.
get_target_property(headers onnxruntime::onnxruntime INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(serve SYSTEM PRIVATE ${headers}/core/session)
