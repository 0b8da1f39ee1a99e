mpilab_lab(
  PLAIN main.cpp ring.cpp
  TUNED tuned/main.cpp tuned/execute.cpp
  SERIAL bruck.cpp direct.cpp factor.cpp mesh_optimal.cpp mesh_shifts.cpp product.cpp ring.cpp
         ring_schedule.cpp torus.cpp tuned/options.cpp tuned/plan.cpp tuned/replay.cpp
         tuned/topology.cpp tuned/traffic.cpp
  TOGETHER NOT_IN_DEMO)
