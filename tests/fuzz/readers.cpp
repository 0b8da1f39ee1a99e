// Feeds libFuzzer's bytes to the reader that MPILAB_FUZZ names. Any end but a result or an
// InputError is a finding. tests/fuzz/run builds and runs it.

#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "common/command/errors.hpp"
#include "common/files/network.hpp"
#include "common/files/pgm.hpp"
#include "lab_a_histogram/tuned/scan_samples.hpp"
#include "lab_mergesort/tuned/number_list.hpp"
#include "tracer/analysis/report.hpp"

using namespace mpilab;

namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

/// The vector scanner must change neither the pixels nor the error.
void pgm(std::string_view bytes) {
  const auto outcome = [&](const SampleScanner& scanner) -> std::string {
    try {
      const Image image = parse_pgm(bytes, "image", scanner);
      require(image.pixels.size() == image.width * image.height);
      return {image.pixels.begin(), image.pixels.end()};
    } catch (const InputError& error) {
      return error.what();
    }
  };
  require(outcome(scan_samples) == outcome({}));
}

void matrix(std::string_view bytes) {
  const Network network = parse_network(bytes, "matrix");
  require(network.nodes > 0 && network.initiator < network.nodes);
  for (int a = 0; a < network.nodes; ++a) {
    require(!network.linked(a, a));
    for (int b = 0; b < a; ++b) require(network.linked(a, b) == network.linked(b, a));
  }
}

void numbers(std::string_view bytes) {
  require(parse_numbers(bytes, "numbers").size() <= bytes.size());
}

/// The input is the start of a header, the lists, and then the records, so that it is mostly those.
tracer::RankLog log_from(std::string_view bytes) {
  constexpr std::size_t part = 2048;
  static_assert(sizeof(tracer::Header) == 29432, "the script `run` has this number too");
  std::string log(bytes.substr(0, part));
  log.resize(sizeof(tracer::Header));
  bytes.remove_prefix(std::min(part, bytes.size()));
  const std::string_view lists = bytes.substr(0, part);
  log += bytes.substr(lists.size());
  return tracer::parse_log(std::as_bytes(std::span(log)), 2, std::as_bytes(std::span(lists)));
}

/// The two halves of the bytes are the logs of two ranks.
void trace(std::string_view bytes) {
  const std::size_t half = bytes.size() / 2;
  std::ostringstream report;
  tracer::write_report(report, {log_from(bytes.substr(0, half)), log_from(bytes.substr(half))},
                       /*proven=*/bytes.size() % 2 == 1);
  const std::string written = report.str();
  require(nlohmann::json::accept(written.substr(written.rfind('\n', written.size() - 2))));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const auto reader = std::map<std::string, void (*)(std::string_view)>{
      {"pgm", pgm},
      {"matrix", matrix},
      {"numbers", numbers},
      {"trace", trace}}.at(std::getenv("MPILAB_FUZZ"));
  try {
    reader({data, size});
  } catch (const InputError&) {
    return 0;  // a refusal is a right answer
  }
  return 0;
}
