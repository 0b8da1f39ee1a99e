# Clang builds only the fuzzers.
set(MPILAB_MIN_GCC_VERSION 16)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS MPILAB_MIN_GCC_VERSION)
  message(FATAL_ERROR "mpilab needs GCC ${MPILAB_MIN_GCC_VERSION}, and ${CMAKE_CXX_COMPILER} is "
                      "${CMAKE_CXX_COMPILER_VERSION}. ./run build installs it from conda-forge.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # There are none, and the scan preprocesses every file again.
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow)

# The build tree has the layout of an installed copy, so mpilab finds its files one way in both.
set(MPILAB_PRIVATE_DIR lib/mpilab)
set(MPILAB_SHARE_DIR share/mpilab)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${MPILAB_SHARE_DIR}")

# An MPI in a prefix of its own must still be found after installation.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
