# Reading headers is half of the time that these files take, so each target reads them only once.
# Its files must then not use one private name twice.
option(MPILAB_UNITY "Compile the files of some targets together, which is quicker" ON)
function(mpilab_compile_together)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ${MPILAB_UNITY} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# Line tables let the tracer name the file and line of each call. Given DWARF 5, addr2line can put
# the lines of an included file in the one that includes it.
function(mpilab_keep_lines target)
  target_compile_options(${target} PRIVATE -gdwarf-4 -g1)
endfunction()

# Leaves the calling function or file unless these targets exist. A lab may have been deleted.
macro(mpilab_return_without)
  foreach(needed ${ARGV})
    if(NOT TARGET ${needed})
      return()
    endif()
  endforeach()
endmacro()

# All that `mpilab demo` runs.
add_custom_target(demo_programs)

# The students' package takes these from this folder of the build tree, so they get their final
# library path at once. CMake's provisional one has an empty entry, which means the current folder.
function(mpilab_movable folder)
  file(RELATIVE_PATH to_private "/${folder}" "/${MPILAB_PRIVATE_DIR}")
  string(REGEX REPLACE "/$" "" path "$ORIGIN/${to_private}")
  if(MPILAB_CONDA)
    file(RELATIVE_PATH to_conda "${PROJECT_BINARY_DIR}/${folder}" "${MPILAB_CONDA}/lib")
    list(APPEND path "$ORIGIN/${to_conda}")
  endif()
  set_property(TARGET ${ARGN} APPEND PROPERTY INSTALL_RPATH ${path})
  set_property(TARGET ${ARGN} PROPERTY BUILD_WITH_INSTALL_RPATH ON)
endfunction()

# Puts programs and libraries that only mpilab runs in lib/mpilab.
function(mpilab_private)
  set_target_properties(${ARGN} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${MPILAB_PRIVATE_DIR}"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${MPILAB_PRIVATE_DIR}")
  mpilab_movable(${MPILAB_PRIVATE_DIR} ${ARGN})
  install(TARGETS ${ARGN} DESTINATION ${MPILAB_PRIVATE_DIR})
endfunction()

# Makes top-level files and directories of the source tree available to mpilab under share/mpilab.
function(mpilab_share)
  foreach(folder IN LISTS ARGN)
    file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}"
         "${PROJECT_BINARY_DIR}/${MPILAB_SHARE_DIR}/${folder}" SYMBOLIC)
    if(IS_DIRECTORY "${PROJECT_SOURCE_DIR}/${folder}")
      install(DIRECTORY "${PROJECT_SOURCE_DIR}/${folder}" DESTINATION ${MPILAB_SHARE_DIR}
              PATTERN __pycache__ EXCLUDE)
    else()
      install(FILES "${PROJECT_SOURCE_DIR}/${folder}" DESTINATION ${MPILAB_SHARE_DIR})
    endif()
  endforeach()
endfunction()
