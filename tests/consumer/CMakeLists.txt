# Another project's use of mpilab: an installed copy or, given MPILAB_GIT and MPILAB_COMMIT, sources.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)

if(MPILAB_GIT)
  include(FetchContent)
  FetchContent_Declare(mpilab GIT_REPOSITORY "${MPILAB_GIT}" GIT_TAG "${MPILAB_COMMIT}")
  FetchContent_MakeAvailable(mpilab)
else()
  find_package(mpilab 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE mpilab::broadcast mpilab::objects)
