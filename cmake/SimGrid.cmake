# The optional simulated build: the same sources, compiled against SimGrid's MPI, as modules that
# the simulator loads. MPILAB_NO_SIMULATOR says why there is none, and is empty if there is one.

option(MPILAB_SIMGRID "Build the labs for simulated clusters too, if SimGrid is installed" ON)
set(MPILAB_NO_SIMULATOR "")
if(NOT MPILAB_SIMGRID)
  set(MPILAB_NO_SIMULATOR "it was configured with MPILAB_SIMGRID=OFF")
elseif(MPILAB_CONDA)
  set(MPILAB_NO_SIMULATOR "it was built from conda-forge, which has no SimGrid")
elseif(CMAKE_CXX_FLAGS MATCHES "-fsanitize=[a-z,-]*(address|thread)")
  set(MPILAB_NO_SIMULATOR "SimGrid cannot load programs that are built with this sanitizer")
else()
  find_library(SIMGRID_LIBRARY simgrid)
  find_path(SIMGRID_INCLUDE_DIR smpi/smpi.h)
  cmake_path(GET SIMGRID_LIBRARY PARENT_PATH folder)
  find_program(SIMGRID_SMPIMAIN smpimain HINTS "${folder}/simgrid"
               PATH_SUFFIXES ../lib/simgrid ../libexec/simgrid)
  if(NOT (SIMGRID_LIBRARY AND SIMGRID_INCLUDE_DIR AND SIMGRID_SMPIMAIN))
    set(MPILAB_NO_SIMULATOR "SimGrid was not found; install libsimgrid-dev and build again")
  endif()
endif()

if(MPILAB_NO_SIMULATOR)
  message(STATUS "No simulated clusters: ${MPILAB_NO_SIMULATOR}")
else()
  file(STRINGS "${SIMGRID_INCLUDE_DIR}/simgrid/version.h" line REGEX "SIMGRID_VERSION_STRING")
  string(REGEX MATCH "[0-9]+[.][0-9.]+" SIMGRID_VERSION "${line}")
  add_library(mpilab_smpi INTERFACE)
  target_include_directories(mpilab_smpi INTERFACE "${PROJECT_SOURCE_DIR}")
  target_include_directories(mpilab_smpi SYSTEM INTERFACE
    "${SIMGRID_INCLUDE_DIR}/smpi" "${SIMGRID_INCLUDE_DIR}")
  target_link_libraries(mpilab_smpi INTERFACE "${SIMGRID_LIBRARY}")
  # SimGrid declares MPI's functions weak, so the linker would think the libraries unused.
  target_link_options(mpilab_smpi INTERFACE LINKER:--no-as-needed)
endif()

# Sets VARIABLE to the full paths of the targets' sources.
function(mpilab_sources_of variable)
  set(all "")
  foreach(target IN LISTS ARGN)
    get_target_property(sources ${target} SOURCES)
    get_target_property(folder ${target} SOURCE_DIR)
    list(TRANSFORM sources PREPEND "${folder}/")
    list(APPEND all ${sources})
  endforeach()
  set(${variable} "${all}" PARENT_SCOPE)
endfunction()

# mpilab_add_simulated(NAME SOURCES <files> [LIBRARIES <targets without MPI>])
# builds lib/mpilab/NAME.so, if there is a simulator.
function(mpilab_add_simulated name)
  if(MPILAB_NO_SIMULATOR)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES")
  add_library(simulated_${name} MODULE ${ARG_SOURCES})
  target_link_libraries(simulated_${name} PRIVATE mpilab_simulator simulated_common ${ARG_LIBRARIES})
  mpilab_keep_lines(simulated_${name})
  set_target_properties(simulated_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} EXPORT_COMPILE_COMMANDS OFF)
  mpilab_private(simulated_${name})
endfunction()
