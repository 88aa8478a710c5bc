cmake_minimum_required(VERSION 3.25)
project(FixSizes LANGUAGES CXX)

find_package(Shapescope REQUIRED)
add_executable(fix_sizes main.cpp)
target_link_libraries(fix_sizes PRIVATE Shapescope::core)
