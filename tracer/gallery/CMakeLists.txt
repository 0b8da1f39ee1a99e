# Each program is built twice, as a student would build it: gallery/NAME and gallery/NAME_fixed.
file(GLOB programs CONFIGURE_DEPENDS *.cpp)
add_custom_target(gallery)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  foreach(program ${name} ${name}_fixed)
    add_executable(gallery_${program} "${source}")
    target_link_libraries(gallery_${program} PRIVATE MPI::MPI_CXX)
    target_compile_options(gallery_${program} PRIVATE -g -O0 -fno-sanitize=all)
    # At -O0 libstdc++ checks indices, and the crash would be another.
    target_compile_definitions(gallery_${program} PRIVATE _GLIBCXX_NO_ASSERTIONS)
    set_target_properties(gallery_${program} PROPERTIES
      CXX_STANDARD 17 OUTPUT_NAME ${program} RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/gallery")
    add_dependencies(gallery gallery_${program})
  endforeach()
  target_compile_definitions(gallery_${name}_fixed PRIVATE FIXED)
endforeach()
