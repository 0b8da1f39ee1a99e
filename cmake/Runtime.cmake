# A compiler that is not the system's has a newer libstdc++ than the system's loader finds. A copy in
# lib/mpilab lets the build tree, an installed copy and the students' package run without it.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libstdc++.so.6
                OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(REAL_PATH "${runtime}" runtime)
set(private_directory "${PROJECT_BINARY_DIR}/${MPILAB_PRIVATE_DIR}")
set(copy "${private_directory}/libstdc++.so.6")

set(system_library "^(/usr)?/lib(64)?(/[^/]+-linux-gnu)?/[^/]+$")
if(EXISTS "${runtime}" AND NOT runtime MATCHES "${system_library}" AND NOT MPILAB_CONDA)
  set(stripped "${PROJECT_BINARY_DIR}/CMakeFiles/libstdc++.so.6")
  execute_process(COMMAND "${CMAKE_STRIP}" --strip-debug "${runtime}" -o "${stripped}"
                  COMMAND_ERROR_IS_FATAL ANY)
  file(MAKE_DIRECTORY "${private_directory}")
  file(COPY_FILE "${stripped}" "${copy}" ONLY_IF_DIFFERENT)
  install(FILES "${copy}" DESTINATION ${MPILAB_PRIVATE_DIR})
  list(APPEND CMAKE_BUILD_RPATH "${private_directory}")
else()
  file(REMOVE "${copy}")
endif()
