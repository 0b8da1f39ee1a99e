# Run with `cmake -P`. The command on PATH may be a launcher, so CMake reports its own location.
message(STATUS "cmake version ${CMAKE_VERSION}")
message(STATUS "${CMAKE_COMMAND}")
message(STATUS "${CMAKE_ROOT}")
