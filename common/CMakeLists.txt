# The headers in this folder itself are installed: see cmake/Library.cmake.

# No MPI here, so this is unit-tested directly and shared with simulated builds.
add_library(mpilab_core STATIC
  command/command_line.cpp files/cells.cpp files/encoding.cpp
  files/input_file.cpp files/matrix_table.cpp files/matrix_text.cpp files/network.cpp
  files/output_file.cpp files/pgm.cpp files/timings_file.cpp files/windowed_file.cpp
  tuning/buffer.cpp)
target_include_directories(mpilab_core PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
target_link_libraries(mpilab_core PUBLIC fmt::fmt
                      PRIVATE CLI11::CLI11 ICU::uc nlohmann_json::nlohmann_json)
mpilab_compile_together(mpilab_core)
# Optimising these libraries' templates fully takes longer than all the rest of common/. Every
# simulated rank parses the command line, so that still needs some.
set_source_files_properties(command/command_line.cpp PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(files/timings_file.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(MPILAB_GRADER_ONLY)
  return()
endif()

add_library(mpilab_mpi STATIC
  mpi/scatter.cpp mpi/session.cpp mpi/stopwatch.cpp mpi/trial.cpp tuning/own_reading.cpp
  tuning/scatter_in_rounds.cpp)
target_link_libraries(mpilab_mpi PUBLIC mpilab_core MPI::MPI_CXX)
mpilab_keep_lines(mpilab_mpi)

mpilab_compile_together(mpilab_mpi mpilab_objects)

# A lab written for release 0.1 names these headers without their group, as "common/session.hpp".
file(GLOB grouped RELATIVE "${PROJECT_SOURCE_DIR}" */*.hpp)
foreach(header IN LISTS grouped)
  cmake_path(GET header FILENAME name)
  file(CONFIGURE OUTPUT "ungrouped/common/${name}" CONTENT "#include \"${header}\"\n")
endforeach()
target_include_directories(mpilab_core INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/ungrouped>")

mpilab_share(common)
