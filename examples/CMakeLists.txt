cmake_minimum_required(VERSION 3.16)
project(Marbles LANGUAGES CXX)

find_package(Equilux 0.1 REQUIRED)
add_executable(marbles marbles.cpp)
target_link_libraries(marbles PRIVATE Equilux::Equilux)
