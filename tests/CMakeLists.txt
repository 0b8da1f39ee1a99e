find_package(Catch2 REQUIRED)
add_library(catch_support INTERFACE)
target_link_libraries(catch_support INTERFACE Catch2::Catch2)
target_compile_definitions(catch_support INTERFACE MPILAB_CATCH_MAJOR=${Catch2_VERSION_MAJOR})
target_include_directories(catch_support INTERFACE "${PROJECT_SOURCE_DIR}")
# The code under test is optimised; optimising the tests too would only slow the build.
target_compile_options(catch_support INTERFACE -O0)

add_library(catch_runner STATIC catch_runner.cpp)
target_link_libraries(catch_runner PUBLIC catch_support)

# Open MPI needs leave to run as root and to start more ranks than there are cores.
set(mpi_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,sm
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
if(MPI_CXX_VERSION VERSION_LESS 5)  # see cli/conftest.py
  list(APPEND mpi_environment MPIR_CVAR_NOLOCAL=1 UCX_TLS=self,posix,cma)
endif()

add_custom_target(unit_tests)
add_custom_target(cxx_tests)
add_dependencies(cxx_tests unit_tests)

# add_unit_test(NAME LIBRARIES...) builds unit/NAME.cpp.
function(add_unit_test name)
  mpilab_return_without(${ARGN})
  add_executable(unit_${name} unit/${name}.cpp unit/main.cpp)
  target_link_libraries(unit_${name} PRIVATE catch_runner ${ARGN})
  add_dependencies(unit_tests unit_${name})
  add_test(NAME unit.${name} COMMAND unit_${name})
  set_tests_properties(unit.${name} PROPERTIES LABELS unit TIMEOUT 300)
endfunction()

add_library(mpi_test_main STATIC mpi/main.cpp)
target_link_libraries(mpi_test_main PUBLIC catch_runner MPI::MPI_CXX)

# add_mpi_test(NAME LIBRARIES...) builds mpi/NAME.cpp and runs it at several rank counts.
function(add_mpi_test name)
  mpilab_return_without(${ARGN})
  add_executable(mpi_${name} mpi/${name}.cpp)
  target_link_libraries(mpi_${name} PRIVATE mpi_test_main mpilab_yield ${ARGN})
  add_dependencies(cxx_tests mpi_${name})
  foreach(ranks 1 2 3 5 8)
    add_test(NAME mpi.${name}.${ranks} COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG}
                                               ${ranks} $<TARGET_FILE:mpi_${name}>)
    set_tests_properties(mpi.${name}.${ranks} PROPERTIES
      LABELS mpi TIMEOUT 120 ENVIRONMENT "${mpi_environment}")
  endforeach()
endfunction()

# Each cli/test_NAME.py is one CTest test.
file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(file IN LISTS cli_tests)
  cmake_path(GET file STEM name)
  string(REGEX REPLACE "^test_" "cli." name ${name})
  add_test(NAME ${name} COMMAND "${MPILAB_PYTHON}" -m pytest -q "${file}")
  set_tests_properties(${name} PROPERTIES
    LABELS cli TIMEOUT 900 ENVIRONMENT "MPILAB_PREFIX=${PROJECT_BINARY_DIR}")
endforeach()

# The same tests in a few Python processes, since starting one for each file takes a minute. Some
# tests only wait, so there is one process more than there are cores.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
math(EXPR processes "${cores} + 1")
add_custom_target(run_cli_tests USES_TERMINAL WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  COMMAND "${CMAKE_COMMAND}" -E env "MPILAB_PREFIX=${PROJECT_BINARY_DIR}"
          "${MPILAB_PYTHON}" -m pytest -q --numprocesses ${processes} --dist loadfile tests/cli)

add_unit_test(common mpilab_core)
add_unit_test(kernels lab_a_histogram_serial lab_b_wordfreq_serial lab_mergesort_serial hwy::hwy)
add_mpi_test(labs lab_a_histogram_algorithms lab_b_wordfreq_algorithms lab_mergesort_algorithms)
add_unit_test(tracer tracer_analysis)
add_subdirectory(traced)
add_unit_test(broadcast lab_broadcast_serial)
if(TEST unit.broadcast)
  set_tests_properties(unit.broadcast PROPERTIES COST 100)  # the longest, so it starts first
endif()
add_unit_test(alltoall lab_alltoall_serial)
add_unit_test(word_table lab_b_wordfreq_serial)
add_unit_test(own_reading lab_b_wordfreq_serial)
add_mpi_test(objects mpilab_objects)
add_mpi_test(collectives mpilab_broadcast lab_alltoall_algorithms lab_b_wordfreq_algorithms
             lab_mergesort_algorithms)
add_subdirectory(fuzz)

# The simulator's tests compile these themselves. The target puts them before the warnings and linters.
add_library(simulated_program OBJECT cli/as_real_mpi.cpp cli/echo_program.cpp
                                     cli/simulated_program.cpp)
target_link_libraries(simulated_program PRIVATE MPI::MPI_CXX)
target_compile_options(simulated_program PRIVATE -O0)
add_subdirectory(submissions)

# Never built here. This gives clang-tidy their flags.
add_library(only_for_lint OBJECT EXCLUDE_FROM_ALL consumer/main.cpp)
target_link_libraries(only_for_lint PRIVATE mpilab_mpi mpilab_objects)
