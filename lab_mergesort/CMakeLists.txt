mpilab_lab(
  PLAIN quicksort.cpp main.cpp tree_merge.cpp
  TUNED sample_exchange.cpp sample_split.cpp tuned/buckets.cpp tuned/main.cpp
        tuned/merge_in_place.cpp
  SERIAL quicksort.cpp tree_merge.cpp tuned/kernels.cpp tuned/merge_from_back.cpp
         tuned/number_list.cpp tuned/number_marks.cpp tuned/options.cpp tuned/row_labels.cpp
  HIGHWAY tuned/vector_merge.cpp
  LIBRARIES hwy::hwy hwy::hwy_contrib
  TOGETHER)
