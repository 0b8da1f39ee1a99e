mpilab_lab(PLAIN main.cpp)
