cmake_minimum_required(VERSION 3.25)
project(mpilab VERSION 0.1.0 DESCRIPTION "A lab suite for teaching and learning MPI" LANGUAGES CXX)

include(cmake/Settings.cmake)
include(cmake/Library.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(common)
add_subdirectory(lab_a_histogram)
add_subdirectory(lab_b_wordfreq)
add_subdirectory(lab_mergesort)
add_subdirectory(lab_broadcast)
add_subdirectory(lab_alltoall)
add_subdirectory(tracer)
add_subdirectory(mpilab)
add_subdirectory(timing)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/Package.cmake)
