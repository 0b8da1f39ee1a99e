// Reads a plain image 64 bytes at a time. At every byte it works out the number that would start
// there, and then keeps those where one really does.

#include "scan_samples.hpp"

#include <bit>

#include "common/tuning/prefetch.hpp"

#include "hooks/quick_highway.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scan_samples.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mpilab::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t block = 64;
constexpr std::size_t look_ahead = 3;
using Bytes = hn::CappedTag<std::uint8_t, block>;

struct Block {
  alignas(block) std::uint8_t values[block];
  std::uint64_t digits;  // a bit for each byte
};

HWY_INLINE hn::Vec<Bytes> times_ten(hn::Vec<Bytes> x) {
  const auto twice = hn::Add(x, x);
  const auto five_times = hn::Add(hn::Add(twice, twice), x);
  return hn::Add(five_times, five_times);
}

HWY_INLINE hn::Mask<Bytes> at_most(hn::Vec<Bytes> x, std::uint8_t limit) {
  return hn::Eq(hn::Min(x, hn::Set(Bytes(), limit)), x);
}

/// False if the block holds anything but white space and numbers of up to 3 digits and up to 255.
HWY_INLINE bool decode(const std::uint8_t* text, Block& decoded) {
  const Bytes d;
  decoded.digits = 0;
  auto usual = hn::FirstN(d, block);
  for (std::size_t i = 0; i < block; i += hn::Lanes(d)) {
    const auto byte = hn::LoadU(d, text + i);
    const auto first = hn::Sub(byte, hn::Set(d, '0'));
    const auto second = hn::Sub(hn::LoadU(d, text + i + 1), hn::Set(d, '0'));
    const auto third = hn::Sub(hn::LoadU(d, text + i + 2), hn::Set(d, '0'));
    const auto fourth = hn::Sub(hn::LoadU(d, text + i + 3), hn::Set(d, '0'));
    const auto has_one = at_most(first, 9);
    const auto has_two = hn::And(has_one, at_most(second, 9));
    const auto has_three = hn::And(has_two, at_most(third, 9));

    const auto of_two = hn::Add(times_ten(first), second);
    const auto of_three = hn::Add(times_ten(of_two), third);
    hn::Store(hn::IfThenElse(has_three, of_three, hn::IfThenElse(has_two, of_two, first)), d,
              decoded.values + i);

    const auto fits = hn::Or(at_most(of_two, 24), hn::And(at_most(of_two, 25), at_most(third, 5)));
    const auto too_large = hn::AndNot(hn::AndNot(at_most(fourth, 9), fits), has_three);
    const auto space = hn::Or(hn::Eq(byte, hn::Set(d, ' ')),
                              at_most(hn::Sub(byte, hn::Set(d, '\t')), '\r' - '\t'));
    usual = hn::And(usual, hn::AndNot(too_large, hn::Or(has_one, space)));

    std::uint8_t bits[8] = {};
    hn::StoreMaskBits(d, has_one, bits);
    std::uint64_t word = 0;
    for (std::size_t k = 0; k < sizeof bits; ++k) word |= std::uint64_t{bits[k]} << (8 * k);
    decoded.digits |= word << i;
  }
  return hn::AllTrue(d, usual);
}

SamplesRead scan_blocks(std::string_view text, std::span<std::uint8_t> samples) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  SamplesRead read;
  Block decoded{};
  std::uint64_t in_number = 0;
  while (read.bytes + block + look_ahead <= text.size() && read.samples + block <= samples.size() &&
         decode(bytes + read.bytes, decoded)) {
    prefetch_ahead(bytes + read.bytes);
    std::uint64_t starts = decoded.digits & ~(decoded.digits << 1 | in_number);
    in_number = decoded.digits >> (block - 1);
    std::uint8_t* next = samples.data() + read.samples;
    read.samples += std::popcount(starts);
    read.bytes += block;
    // Ten at a time overshoots harmlessly, and makes the loop's end easy to predict.
    while (starts != 0) {
      for (int k = 0; k < 10; ++k, starts &= starts - 1) {
        *next++ = decoded.values[std::countr_zero(starts | std::uint64_t{1} << (block - 1))];
      }
    }
  }
  // What follows a number that ends the last block is unchecked, so the reader gets it back.
  read.samples -= in_number;
  while (in_number != 0 && bytes[read.bytes - 1] >= '0') --read.bytes;
  return read;
}

}  // namespace mpilab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mpilab {

HWY_EXPORT(scan_blocks);

SamplesRead scan_samples(std::string_view text, std::span<std::uint8_t> samples) {
  return HWY_DYNAMIC_DISPATCH(scan_blocks)(text, samples);
}

}  // namespace mpilab
#endif
