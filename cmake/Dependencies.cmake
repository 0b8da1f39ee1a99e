find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
if(NOT MPILAB_GRADER_ONLY)
  find_package(hwy REQUIRED)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    # On this target the image scanner has given wrong results, and it is untested with GCC 16.
    target_compile_definitions(hwy::hwy INTERFACE HWY_DISABLED_TARGETS=HWY_SVE_256)
  endif()
endif()
find_package(ICU REQUIRED COMPONENTS uc)
find_package(nlohmann_json REQUIRED)

include(cmake/PackageTable.cmake)
set(MPILAB_CONDA "" CACHE PATH "The environment that ./run has made, if the packages come from one")

# Open MPI's mpicxx is a link to this program.
file(REAL_PATH "${MPI_CXX_COMPILER}" wrapper)
set(mpi mpich)
if(wrapper MATCHES "opal_wrapper")
  set(mpi openmpi)
endif()
mpilab_packages(mpilab_mpi_packages debian ${mpi})
mpilab_packages(mpilab_debian_depends debian "needed|${mpi}")
list(JOIN mpilab_debian_depends ", " mpilab_debian_depends)

set(with_a_module "needed +[^ ]+ +[^ ]+ +[^ ]")
mpilab_packages(mpilab_python_modules module "${with_a_module}")
mpilab_packages(mpilab_python_packages debian "${with_a_module}")
list(JOIN mpilab_python_modules ", " modules)

set(MPILAB_MIN_PYTHON_VERSION 3.11)
string(REPLACE . , minimum ${MPILAB_MIN_PYTHON_VERSION})
set(python_check "import sys, ${modules}; sys.exit(sys.version_info < (${minimum}))")

# The first python3 on PATH is often a version manager's, which cannot see the system's modules.
function(mpilab_python_has_modules result candidate)
  execute_process(COMMAND "${candidate}" -c "${python_check}"
                  RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(MPILAB_PYTHON python3 VALIDATOR mpilab_python_has_modules DOC "A Python with ${modules}")
if(NOT MPILAB_PYTHON)
  message(WARNING "No python3 of version ${MPILAB_MIN_PYTHON_VERSION} or later has ${modules}. "
                  "The labs will work, but the mpilab command needs them.")
  set(MPILAB_PYTHON python3)
endif()
