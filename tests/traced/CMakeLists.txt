# Programs for the tracer's tests. They crash on purpose, so no sanitizer watches them.
function(add_traced_program name source optimisation)
  add_executable(traced_${name} ${source})
  target_link_libraries(traced_${name} PRIVATE MPI::MPI_CXX)
  target_include_directories(traced_${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_options(traced_${name} PRIVATE -g1 ${optimisation} -fno-sanitize=all)
  set_target_properties(traced_${name} PROPERTIES OUTPUT_NAME ${name})
endfunction()

add_traced_program(calls calls.cpp -O0)
add_traced_program(patterns patterns.cpp -O0)
add_traced_program(waiting waiting.cpp -O0)
add_traced_program(waiting_optimised waiting.cpp -O2)
add_traced_program(bypass bypass.cpp -O0)
