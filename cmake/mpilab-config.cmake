include(CMakeFindDependencyMacro)
find_dependency(MPI 3.1 COMPONENTS CXX)
find_dependency(cereal)
include("${CMAKE_CURRENT_LIST_DIR}/mpilab-targets.cmake")
