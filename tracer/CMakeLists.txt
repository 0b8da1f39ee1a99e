# Writes FOLDER/generated/ from wrappers/calls.txt and the mpi.h in the folders that follow.
function(mpilab_generate_wrappers folder flags)
  list(TRANSFORM ARGN PREPEND -I)
  set(source "${PROJECT_SOURCE_DIR}/tracer/wrappers")
  file(GLOB inputs "${source}/*.*")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
  execute_process(
    COMMAND "${CMAKE_CXX_COMPILER}" -E -P -x c ${ARGN} -include mpi.h /dev/null
    COMMAND "${MPILAB_PYTHON}" -B -m tracer.wrappers.generate "${folder}/generated" ${flags}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()
mpilab_generate_wrappers("${CMAKE_CURRENT_BINARY_DIR}" "" ${MPI_CXX_INCLUDE_DIRS})
set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
configure_file("${generated}/mpi.h" "${PROJECT_BINARY_DIR}/${MPILAB_PRIVATE_DIR}/typed/mpi.h" COPYONLY)
install(FILES "${generated}/mpi.h" DESTINATION ${MPILAB_PRIVATE_DIR}/typed)

# The handlers need only MPI and a provider of recorder/host.hpp, so a simulated build can link them
# into its program.
add_library(tracer_recorder OBJECT
  recorder/buffers.cpp recorder/collectives.cpp recorder/communicators.cpp recorder/completion.cpp
  recorder/datatypes.cpp recorder/epochs.cpp recorder/errors.cpp recorder/files.cpp
  recorder/glimpses.cpp recorder/handles.cpp recorder/invocation.cpp recorder/lifecycle.cpp
  recorder/log_writer.cpp recorder/point_to_point.cpp recorder/recorder.cpp recorder/requests.cpp
  recorder/steering.cpp recorder/unreceived.cpp recorder/windows.cpp)
target_include_directories(tracer_recorder PUBLIC
  "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(tracer_recorder PUBLIC MPI::MPI_CXX)

add_library(mpilab_tracer MODULE
  process/core_clock.cpp process/counting.cpp process/ending.cpp process/forced_yield.cpp
  process/futile_polls.cpp process/host.cpp process/modules.cpp process/python.cpp
  checks/c_types.cpp checks/frees.cpp checks/sanitizer.cpp "${generated}/wrappers.cpp")
set_source_files_properties("${generated}/wrappers.cpp" PROPERTIES
  COMPILE_OPTIONS -O1 SKIP_UNITY_BUILD_INCLUSION ON)
# It must find whichever sched_yield the process has, and not be bound to that of host.cpp.
set_source_files_properties(process/forced_yield.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(mpilab_tracer PRIVATE tracer_recorder mpilab_yield)
target_link_options(mpilab_tracer PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/process/exports.map")
# It is preloaded into programs built without sanitizers, whose runtimes must be loaded first.
foreach(target tracer_recorder mpilab_tracer)
  target_compile_options(${target} PRIVATE -fno-sanitize=address -fno-semantic-interposition)
endforeach()
target_link_options(mpilab_tracer PRIVATE -fno-sanitize=address)

# Programs that count their work link this. Each block calls it, so it is optimised in any build.
add_library(mpilab_usage SHARED usage/usage.cpp)
target_include_directories(mpilab_usage PUBLIC "${PROJECT_SOURCE_DIR}")
target_compile_options(mpilab_usage PRIVATE -O2 -fno-sanitize=all)
target_link_options(mpilab_usage PRIVATE -fno-sanitize=all)

add_library(tracer_analysis STATIC
  analysis/deadlock.cpp analysis/events.cpp analysis/log_reader.cpp analysis/matching.cpp
  analysis/causality.cpp analysis/conflicts.cpp analysis/mismatches.cpp analysis/races.cpp
  analysis/ready_sends.cpp analysis/report.cpp analysis/retiming.cpp analysis/tables.cpp
  analysis/time_split.cpp analysis/values.cpp analysis/watcher.cpp)
target_include_directories(tracer_analysis PUBLIC
  "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(tracer_analysis PRIVATE nlohmann_json::nlohmann_json)

add_executable(analyse_trace analysis/main.cpp)
target_link_libraries(analyse_trace PRIVATE tracer_analysis)

mpilab_compile_together(tracer_recorder mpilab_tracer tracer_analysis)
add_dependencies(demo_programs mpilab_tracer mpilab_usage analyse_trace)
mpilab_private(mpilab_tracer mpilab_usage analyse_trace)
mpilab_share(tracer)

if(NOT MPILAB_GRADER_ONLY)
  add_subdirectory(gallery)
endif()
