# A program that finds this module as a component of ITK.
cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES C CXX)
find_package(ITK REQUIRED COMPONENTS CLRegistration)
include(${ITK_USE_FILE})
add_executable(Consumer Consumer.cxx)
target_link_libraries(Consumer PRIVATE ${ITK_LIBRARIES})
