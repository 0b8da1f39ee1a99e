# What every simulated program links: the ranks' entry point, and the tracer's recorder.
mpilab_sources_of(recorder tracer_recorder)
file(GLOB hooks CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/hooks/simgrid/*.cpp")
mpilab_generate_wrappers("${CMAKE_CURRENT_BINARY_DIR}" --simulated
  "${SIMGRID_INCLUDE_DIR}/smpi" "${SIMGRID_INCLUDE_DIR}")
add_library(simulated_recorder OBJECT ${recorder})
mpilab_compile_together(simulated_recorder)
set_target_properties(simulated_recorder PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(simulated_recorder PUBLIC "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(simulated_recorder PUBLIC mpilab_smpi)
set(wrappers "${CMAKE_CURRENT_BINARY_DIR}/generated/wrappers.cpp")
set_source_files_properties("${wrappers}" PROPERTIES COMPILE_OPTIONS -O1)
add_library(mpilab_simulator SHARED rank.cpp recorder_host.cpp ${hooks} "${wrappers}")
target_link_libraries(mpilab_simulator PUBLIC mpilab_smpi PRIVATE simulated_recorder ${CMAKE_DL_LIBS})
target_link_options(mpilab_simulator PRIVATE LINKER:-Bsymbolic-functions)

add_library(mpilab_work_clock MODULE "${PROJECT_SOURCE_DIR}/hooks/work_clock.cpp")
target_link_libraries(mpilab_work_clock PRIVATE mpilab_usage)
target_compile_options(mpilab_work_clock PRIVATE -fno-sanitize=all)
target_link_options(mpilab_work_clock PRIVATE -fno-sanitize=all)

add_dependencies(demo_programs mpilab_work_clock)  # or the simulator could not count work
mpilab_private(mpilab_simulator mpilab_work_clock)
mpilab_share(simulator)

# The labs' shared code that calls MPI.
mpilab_return_without(mpilab_mpi)
mpilab_sources_of(common mpilab_mpi mpilab_objects)
add_library(simulated_common STATIC ${common})
target_link_libraries(simulated_common PUBLIC mpilab_core mpilab_simulator cereal::cereal)
mpilab_keep_lines(simulated_common)
mpilab_compile_together(simulated_common)
set_target_properties(simulated_common PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
