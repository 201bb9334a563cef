# A project that knows only the installed package.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)

find_package(tandem 0.1 REQUIRED)
add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE tandem::tandem)
