// --top with b1. MPI_Reduce adds arrays place by place, so the ranks must first agree on which
// word each place stands for.
//
//   1. Gather the ranks' vocabularies, and unite them on the master.
//   2. Broadcast the result. Each rank lays out its counts in that order, with 0 for a word that
//      it has not seen.
//   3. Add up the arrays with MPI_Reduce.
//
// Messages: P - 1 for the gather, as many for the broadcast, and the library's.
// No deadlock: every rank makes the same collective calls in the same order.

#include <utility>

#include "combine_tables.hpp"
#include "common/objects.hpp"

namespace mpilab {

WordTable sum_tables_by_reduce(MPI_Comm comm, const WordTable& mine, std::size_t max_bytes) {
  const ObjectCollectives objects(comm);
  WordTable total;
  std::vector<Vocabulary> all = objects.gather({"wordfreq", "words seen"}, mine.vocabulary);
  if (rank_in(comm) == master) total.vocabulary = unite(std::move(all));
  objects.broadcast({"wordfreq", "vocabulary"}, total.vocabulary);

  const std::vector<std::uint64_t> counts = counts_for(total.vocabulary, mine);
  total.counts.resize(counts.size());
  for (const Range piece : pieces(counts.size(), max_bytes / sizeof(std::uint64_t))) {
    MPI_Reduce(counts.data() + piece.begin, total.counts.data() + piece.begin,
               static_cast<int>(piece.size()), MPI_UINT64_T, MPI_SUM, master, comm);
  }
  return total;
}

}  // namespace mpilab
