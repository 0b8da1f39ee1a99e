// Times each kernel on one core, beside a loop that only reads the same bytes.
// usage: kernel_speeds P5_IMAGE P2_IMAGE TEXT WORD COUNT REPEATS

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <random>
#include <vector>

#include "common/files/input_file.hpp"
#include "common/tuning/prefetch.hpp"
#include "lab_a_histogram/tuned/count_pixels.hpp"
#include "lab_a_histogram/tuned/scan_samples.hpp"
#include "lab_b_wordfreq/tuned/count_word.hpp"
#include "lab_b_wordfreq/tuned/text_file.hpp"
#include "lab_mergesort/tuned/kernels.hpp"

using namespace mpilab;

namespace {

using Work = std::function<void()>;
int repeats = 1;

double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// Brings every cache line in from memory, and does as little with it as possible.
void read_through(std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += 64) {
    prefetch_ahead(bytes.data() + at);
    [[maybe_unused]] const char byte = static_cast<const volatile char*>(bytes.data())[at];
  }
}

/// `yardstick` is as large as the kernel's input.
void report(
    std::string_view name, Kernel kernel, std::string_view yardstick, const Work& work,
    const Work& prepare = [] {}) {
  std::vector<double> speeds;
  std::vector<double> shares;
  for (int i = 0; i < repeats; ++i) {
    const double reading = seconds_of([&] { read_through(yardstick); });
    prepare();
    const double working = seconds_of(work);
    speeds.push_back(static_cast<double>(yardstick.size()) / working / 1e9);
    shares.push_back(100 * reading / working);
  }
  fmt::print("{:<24} {:<9} {:6.2f} GB/s {:5.1f}% of {:.1f} GB/s\n", name,
             kernel == Kernel::fast ? "fast" : "textbook", median(speeds), median(shares),
             100 * median(speeds) / median(shares));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 7) return 2;
  repeats = std::stoi(argv[6]);
  const InputFile binary(argv[1]);
  const InputFile plain(argv[2]);
  const InputFile text(argv[3]);
  const Buffer<std::int32_t> values(std::stoul(argv[5]));
  const std::size_t half = values.size() / 2;
  const Buffer<std::int32_t> incoming(values.size() - half);
  const Buffer<char> zeros(std::max(
      {binary.bytes().size(), plain.bytes().size(), text.bytes().size(), 4 * values.size()}));
  const auto as_large = [&](std::size_t size) { return std::string_view(zeros.data(), size); };
  for (const InputFile* file : {&binary, &plain, &text}) file->page_in(file->bytes());
  const Image image = parse_pgm(binary.bytes(), argv[1]);

  for (const Kernel kernel : {Kernel::fast, Kernel::textbook}) {
    const SampleScanner scanner = kernel == Kernel::fast ? scan_samples : SampleScanner{};
    const SortKernels sorting = sort_kernels(kernel);
    const auto shuffle = [&] { std::ranges::generate(values.span(), std::mt19937()); };
    const auto make_runs = [&] {
      shuffle();
      std::ranges::copy(values.span().subspan(half), incoming.data());
      sort_kernels(Kernel::fast).sort(values.data(), half);
      sort_kernels(Kernel::fast).sort(incoming.data(), incoming.size());
    };
    report("count pixels", kernel, as_large(image.pixels.size()),
           [&] { count_pixels(image.pixels, kernel); });
    report("read a plain image", kernel, as_large(plain.bytes().size()),
           [&] { parse_pgm(plain.bytes(), argv[2], scanner); });
    report("check UTF-8", kernel, as_large(text.bytes().size()),
           [&] { find_invalid_utf8(text.bytes(), kernel); });
    for (const char* word : {"the", static_cast<const char*>(argv[4])}) {
      report(fmt::format("count '{}'", word), kernel, as_large(text.bytes().size()),
             [&] { count_word(text.bytes(), word, {}, kernel); });
    }
    report(
        "sort", kernel, as_large(4 * values.size()),
        [&] { sorting.sort(values.data(), values.size()); }, shuffle);
    report(
        "merge", kernel, as_large(4 * values.size()),
        [&] { sorting.merge(values.data(), half, incoming.data(), incoming.size()); }, make_runs);
  }
}
