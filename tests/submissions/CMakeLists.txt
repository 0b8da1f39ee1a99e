# Only the grader builds these. The target puts them in compile_commands.json, for clang-tidy.
file(GLOB programs CONFIGURE_DEPENDS correct/*/*.cpp faulty/*/*.cpp misbehaving/*.cpp)
file(GLOB_RECURSE farms CONFIGURE_DEPENDS ../assignments/farm/*.cpp)
add_library(submissions OBJECT EXCLUDE_FROM_ALL ${programs} ${farms})
target_include_directories(submissions PRIVATE ../assignments/farm)
target_link_libraries(submissions PRIVATE MPI::MPI_CXX)
target_compile_options(submissions PRIVATE -include cstring -w)
set_target_properties(submissions PROPERTIES CXX_STANDARD 17)
