cmake_minimum_required(VERSION 3.25)
project(PrintShapes LANGUAGES CXX)

find_package(Shapescope REQUIRED)
add_executable(print_shapes main.cpp)
target_link_libraries(print_shapes PRIVATE Shapescope::core)
