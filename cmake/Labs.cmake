# Adds every lab_*/ that has a CMakeLists.txt, and lets mpilab see every lab_*/.
function(mpilab_find_labs)
  # A deleted lab leaves its link behind.
  file(GLOB links "${PROJECT_BINARY_DIR}/${MPILAB_SHARE_DIR}/lab_*")
  if(links)
    file(REMOVE ${links})
  endif()

  get_directory_property(added SUBDIRECTORIES)
  file(GLOB folders CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/lab_*")
  foreach(folder IN LISTS folders)
    if(NOT IS_DIRECTORY "${folder}")
      continue()
    endif()
    if(EXISTS "${folder}/CMakeLists.txt" AND NOT folder IN_LIST added)
      add_subdirectory("${folder}")
    endif()
    cmake_path(GET folder FILENAME name)
    mpilab_share(${name})
  endforeach()
endfunction()

# Puts a lab's programs in bin/.
function(mpilab_lab_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE mpilab_yield)
  mpilab_keep_lines(${name})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  mpilab_movable(bin ${name})
  install(TARGETS ${name} RUNTIME DESTINATION bin)
endfunction()

# mpilab_add_lab(NAME [NOT_IN_DEMO] SOURCES <files that use MPI> [LIBRARIES <targets that do not>])
# builds the command NAME, for real and for the simulator.
function(mpilab_add_lab name)
  cmake_parse_arguments(PARSE_ARGV 1 LAB "NOT_IN_DEMO" "" "SOURCES;LIBRARIES")

  # Everything but main.cpp is a library, so that the MPI tests can call the algorithms.
  set(algorithms ${LAB_SOURCES})
  list(FILTER algorithms EXCLUDE REGEX "(^|/)main[.]cpp$")
  set(main ${LAB_SOURCES})
  list(FILTER main INCLUDE REGEX "(^|/)main[.]cpp$")
  add_library(${name}_algorithms STATIC ${algorithms})
  target_link_libraries(${name}_algorithms PUBLIC mpilab_mpi ${LAB_LIBRARIES})
  mpilab_keep_lines(${name}_algorithms)

  mpilab_lab_program(${name} ${main})
  target_link_libraries(${name} PRIVATE ${name}_algorithms)
  mpilab_add_simulated(${name} SOURCES ${LAB_SOURCES} LIBRARIES ${LAB_LIBRARIES})
  if(NOT LAB_NOT_IN_DEMO)
    add_dependencies(demo_programs ${name})
  endif()
endfunction()

# Builds a lab's plain program as FOLDER_plain, and its tuned one as FOLDER. Every name comes from
# the lab's folder, so a copy of it builds as it is.
#
#   PLAIN <files>            the plain program
#   TUNED <files>            the tuned program's files that use MPI, with tuned/main.cpp
#   SERIAL <files>           those that do not, which unit tests and the simulated build share
#   HIGHWAY <files>          serial files that Highway compiles once for each instruction set
#   LIBRARIES <targets>      that do not use MPI
#   MPI_LIBRARIES <targets>  such as mpilab_objects
#   TOGETHER                 see mpilab_compile_together
#   NOT_IN_DEMO              ./run demo does not need the lab
function(mpilab_lab)
  cmake_parse_arguments(PARSE_ARGV 0 LAB "TOGETHER;NOT_IN_DEMO" ""
                        "PLAIN;TUNED;SERIAL;HIGHWAY;LIBRARIES;MPI_LIBRARIES")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)

  # A student's mpicxx has C++17, and none of the suite's headers.
  mpilab_lab_program(${name}_plain ${LAB_PLAIN})
  target_link_libraries(${name}_plain PRIVATE MPI::MPI_CXX)
  set_target_properties(${name}_plain PROPERTIES CXX_STANDARD 17)
  if(NOT LAB_TUNED)
    return()
  endif()

  add_compile_definitions(MPILAB_LAB="${name}")
  set(targets ${name}_algorithms)
  if(LAB_SERIAL)
    add_library(${name}_serial STATIC ${LAB_SERIAL} ${LAB_HIGHWAY})
    target_link_libraries(${name}_serial PUBLIC mpilab_core ${LAB_LIBRARIES})
    set(LAB_LIBRARIES ${name}_serial)
    list(APPEND targets ${name}_serial)
  endif()
  if(LAB_HIGHWAY)
    # Highway includes such a file again, by its name.
    set_source_files_properties(${LAB_HIGHWAY} PROPERTIES
      INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/tuned" SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
  if(LAB_NOT_IN_DEMO)
    set(demo NOT_IN_DEMO)
  endif()
  mpilab_add_lab(${name} ${demo} SOURCES ${LAB_TUNED} LIBRARIES ${LAB_LIBRARIES})
  target_link_libraries(${name}_algorithms PRIVATE ${LAB_MPI_LIBRARIES})
  if(LAB_TOGETHER)
    if(TARGET simulated_${name})
      list(APPEND targets simulated_${name})
      set_source_files_properties(tuned/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
    mpilab_compile_together(${targets})
  endif()
endfunction()
