mpilab_lab(
  PLAIN text.cpp reduce.cpp ring.cpp main.cpp
  TUNED reduce.cpp ring.cpp tuned/main.cpp tuned/table_reduce.cpp tuned/table_ring.cpp
        tuned/text_source.cpp
  SERIAL tuned/count_all_words.cpp tuned/count_word.cpp tuned/options.cpp tuned/spelling.cpp
         tuned/text_file.cpp tuned/text_in_parts.cpp tuned/word_table.cpp tuned/words.cpp
  HIGHWAY tuned/vector_scan.cpp
  LIBRARIES hwy::hwy ICU::uc
  MPI_LIBRARIES mpilab_objects
  TOGETHER)

# The demo's graph has a simulated panel.
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
mpilab_return_without(simulated_${name})
add_dependencies(demo_programs simulated_${name})
