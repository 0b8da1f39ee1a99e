# The sheet's replay shows the ring.
mpilab_lab(PLAIN exercises/ex3_ring.cpp)

# Students build the others. This gives the linters their flags.
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
file(GLOB exercises CONFIGURE_DEPENDS exercises/*.cpp)
add_library(${name}_exercises OBJECT EXCLUDE_FROM_ALL ${exercises})
target_link_libraries(${name}_exercises PRIVATE MPI::MPI_CXX)
set_target_properties(${name}_exercises PROPERTIES CXX_STANDARD 17)
