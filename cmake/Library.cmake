# What other projects can link: mpilab::objects and mpilab::broadcast. They need only MPI and cereal.

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3.1 REQUIRED COMPONENTS CXX)
if(MPILAB_GRADER_ONLY)
  return()
endif()
find_package(cereal REQUIRED)

# mpilab_add_library(NAME SOURCES <files> HEADERS <files> [LIBRARIES <targets>])
function(mpilab_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;HEADERS;LIBRARIES")
  add_library(mpilab_${name} STATIC ${ARG_SOURCES})
  add_library(mpilab::${name} ALIAS mpilab_${name})
  set_target_properties(mpilab_${name} PROPERTIES EXPORT_NAME ${name})
  target_sources(mpilab_${name} PUBLIC FILE_SET HEADERS FILES ${ARG_HEADERS})
  target_link_libraries(mpilab_${name} PUBLIC ${ARG_LIBRARIES})
  target_compile_features(mpilab_${name} PUBLIC cxx_std_23)
  if(PROJECT_IS_TOP_LEVEL)
    install(TARGETS mpilab_${name} EXPORT mpilab ARCHIVE DESTINATION lib
            FILE_SET HEADERS DESTINATION include/mpilab)
  endif()
endfunction()

mpilab_add_library(objects
  SOURCES common/objects/object_agreement.cpp common/objects/object_transport.cpp
  HEADERS common/object_bytes.hpp common/object_transport.hpp common/objects.hpp
          common/partition.hpp common/private_comm.hpp common/ranks.hpp
  LIBRARIES cereal::cereal MPI::MPI_CXX)

# The broadcast comes from its lab, and goes if the lab's folder is deleted.
if(EXISTS "${PROJECT_SOURCE_DIR}/lab_broadcast/broadcast.hpp")
  # The schedules need nothing but the standard library.
  mpilab_add_library(broadcast_schedules
    SOURCES lab_broadcast/binary_tree.cpp lab_broadcast/binomial.cpp lab_broadcast/chain.cpp
            lab_broadcast/optimal.cpp lab_broadcast/plan.cpp lab_broadcast/scatter_allgather.cpp
            lab_broadcast/schedule.cpp
    HEADERS common/cost_model.hpp common/partition.hpp lab_broadcast/plan.hpp
            lab_broadcast/schedule.hpp lab_broadcast/step.hpp)

  mpilab_add_library(broadcast
    SOURCES lab_broadcast/tuned/broadcast.cpp lab_broadcast/tuned/execute.cpp
    HEADERS common/private_comm.hpp lab_broadcast/broadcast.hpp
    LIBRARIES mpilab_broadcast_schedules MPI::MPI_CXX)
endif()
