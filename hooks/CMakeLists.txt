# Object libraries, because nothing refers to their symbols and an archive would drop them.
add_library(mpilab_yield OBJECT ofi_yield.cpp quick_start.cpp ucx_yield.cpp)
target_link_libraries(mpilab_yield PUBLIC ${CMAKE_DL_LIBS})
target_link_options(mpilab_yield INTERFACE
  LINKER:--export-dynamic-symbol=fi_fabric LINKER:--export-dynamic-symbol=ucp_worker_progress)

add_library(mpilab_ucx_sends OBJECT ucx_sends.cpp)
target_link_options(mpilab_ucx_sends INTERFACE LINKER:--export-dynamic-symbol=ucp_tag_send_nbx)

add_library(mpilab_share_cores MODULE one_session.cpp)
target_link_libraries(mpilab_share_cores PRIVATE mpilab_yield)
mpilab_private(mpilab_share_cores)
add_dependencies(demo_programs mpilab_share_cores)

# simulator/CMakeLists.txt compiles simgrid/.
mpilab_share(hooks)
