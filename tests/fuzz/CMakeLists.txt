add_executable(fuzz_readers EXCLUDE_FROM_ALL readers.cpp)
target_link_libraries(fuzz_readers PRIVATE
  histogram_support mergesort_support tracer_analysis nlohmann_json::nlohmann_json)
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
