add_executable(print_network native/print_network.cpp)
target_link_libraries(print_network PRIVATE mpilab_core)

add_executable(print_world native/print_world.cpp)
target_link_libraries(print_world PRIVATE MPI::MPI_CXX)

mpilab_private(print_network print_world)
add_dependencies(demo_programs print_network print_world)

# Debian points mpiexec and mpicxx at whichever MPI ranks highest, so a later install can change them.
foreach(tool MPIEXEC_EXECUTABLE MPI_CXX_COMPILER)
  if(IS_SYMLINK "${${tool}}")
    file(READ_SYMLINK "${${tool}}" target)
    if(target MATCHES "^/etc/alternatives/")
      file(READ_SYMLINK "${target}" ${tool})
    endif()
  endif()
endforeach()

configure_file(launcher.in "${PROJECT_BINARY_DIR}/bin/mpilab" @ONLY)
configure_file(build.json.in "${PROJECT_BINARY_DIR}/${MPILAB_SHARE_DIR}/build.json" @ONLY)
set(installer "${PROJECT_BINARY_DIR}/bin/mpilab-install-toolchain")
configure_file(../setup/toolchain.sh "${installer}" COPYONLY FILE_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
install(PROGRAMS "${PROJECT_BINARY_DIR}/bin/mpilab" "${installer}" DESTINATION bin)
install(FILES "${PROJECT_BINARY_DIR}/${MPILAB_SHARE_DIR}/build.json"
        DESTINATION ${MPILAB_SHARE_DIR})

mpilab_share(mpilab data docs)
mpilab_share(CMakeLists.txt CMakePresets.json cmake setup)  # for Gradescope's zip
