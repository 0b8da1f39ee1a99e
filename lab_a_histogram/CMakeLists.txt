mpilab_lab(
  PLAIN main.cpp sum_up_tree.cpp echo.cpp bfs.cpp input.cpp
  TUNED bfs.cpp echo.cpp sum_up_tree.cpp tarry.cpp tuned/main.cpp tuned/neighbours.cpp
        tuned/pixel_source.cpp tuned/tree_links.cpp
  SERIAL tuned/count_pixels.cpp tuned/image_file.cpp tuned/options.cpp
  HIGHWAY tuned/scan_samples.cpp
  LIBRARIES hwy::hwy
  TOGETHER)
