#include "merge_from_back.hpp"

namespace mpilab {

// Placing the largest first fills the free room, and never overwrites a value that is unread.
void merge_from_back(std::int32_t* run, std::size_t run_size, const std::int32_t* incoming,
                     std::size_t incoming_size) {
  for (std::size_t unfilled = run_size + incoming_size; incoming_size > 0;) {
    const bool run_is_larger = run_size > 0 && run[run_size - 1] > incoming[incoming_size - 1];
    run[--unfilled] = run_is_larger ? run[--run_size] : incoming[--incoming_size];
  }
}

}  // namespace mpilab
