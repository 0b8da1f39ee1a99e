mpilab_lab(
  PLAIN main.cpp binomial.cpp chain.cpp optimal.cpp
  TUNED tuned/main.cpp tuned/execute.cpp
  SERIAL binary_tree.cpp binomial.cpp chain.cpp optimal.cpp plan.cpp scatter_allgather.cpp
         schedule.cpp tuned/checker.cpp tuned/options.cpp
  TOGETHER NOT_IN_DEMO)
