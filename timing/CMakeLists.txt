# The peers and probes that `mpilab bench` runs.
add_executable(classic_sort benchmarks/classic_sort.cpp)
target_link_libraries(classic_sort PRIVATE MPI::MPI_CXX)
mpilab_private(classic_sort)

function(add_benchmark_of_labs name)
  mpilab_return_without(${ARGN})
  add_executable(${name} benchmarks/${name}.cpp)
  target_link_libraries(${name} PRIVATE ${ARGN})
  mpilab_private(${name})
endfunction()
add_benchmark_of_labs(highway_sort lab_mergesort_serial)
add_benchmark_of_labs(kernel_speeds
  lab_a_histogram_serial lab_b_wordfreq_serial lab_mergesort_serial hwy::hwy)

add_executable(repeat_calls benchmarks/repeat_calls.cpp)
target_link_libraries(repeat_calls PRIVATE MPI::MPI_CXX)
mpilab_private(repeat_calls)

# The probes that `mpilab report` runs.
add_executable(combine probes/combine.cpp)
target_link_libraries(combine PRIVATE mpilab_mpi mpilab_yield)
mpilab_add_simulated(combine SOURCES probes/combine.cpp)

add_executable(overhear probes/overhear.cpp)
target_link_libraries(overhear PRIVATE mpilab_mpi mpilab_yield mpilab_ucx_sends)
mpilab_add_simulated(one_collective SOURCES probes/one_collective.cpp)
mpilab_private(combine overhear)

mpilab_share(timing)
