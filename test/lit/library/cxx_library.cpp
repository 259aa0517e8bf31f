// The parts of the C++ library that need no operating system give on the device what they give on the host.
// BUILD: %cxx -std=c++20 -D_GLIBCXX_ASSERTIONS %s -o %t
// RUN: %run
#include "expect.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <span>
#include <tuple>
#include <vector>

namespace {

using Results = std::array<double, 24>;

struct alignas(128) Wide {
  int value = 3;
};

int count_calls(int start) {
  static const int first = start;
  return first;
}

Results use_all(int seed) {
  std::array<int, 20> numbers{};
  std::iota(numbers.begin(), numbers.end(), seed);
  std::mt19937 engine(seed);
  std::shuffle(numbers.begin(), numbers.end(), engine);
  const std::span<int> part = std::span(numbers).subspan(2, 17);
  std::sort(part.begin(), part.end(), std::greater());
  const std::complex<double> z(seed, 4);
  const std::optional<std::tuple<int, double>> pair(std::in_place, numbers.at(3), 0.5);
  std::vector<int> grown;
  for (const int number : part)
    grown.push_back(number);
  std::stable_sort(grown.begin(), grown.end());
  const auto wide = std::make_unique<Wide[]>(2);
  const std::unique_ptr<long> single(new (std::nothrow) long(seed));
  std::minstd_rand small(seed);
  std::mt19937_64 large(seed);
  const auto real = [](auto value) { return static_cast<double>(value); };
  return {real(std::inner_product(part.begin(), part.end(), numbers.begin(), 0)),
          real(*std::lower_bound(grown.begin(), grown.end(), seed + 5)),
          real(std::gcd(seed, 12)),
          std::abs(std::conj(z)),
          std::norm(z * z / (z + 1.0)),
          std::exp(z).imag(),
          std::sqrt(z).real(),
          std::pow(z, 3).real(),
          std::arg(std::polar(2.0, 0.5 * seed)),
          std::get<0>(pair.value()) + std::get<1>(*pair),
          real(wide[1].value + reinterpret_cast<uintptr_t>(wide.get()) % 128 + *single),
          std::uniform_real_distribution<double>(0, 1)(small),
          std::uniform_real_distribution<float>(0, 1)(engine),
          std::normal_distribution<double>(1, 2)(large),
          std::exponential_distribution<double>(2)(engine),
          real(std::uniform_int_distribution<long>(0, 1000)(large)),
          real(std::bernoulli_distribution(0.5)(small)),
          std::gamma_distribution<double>(2, 1)(engine),
          real(std::poisson_distribution<int>(4)(engine)),
          std::sin(seed) + std::pow(seed, 2) + std::hypot(seed, 2, 3.0) + std::lerp(1.0, 2.0, 0.25 * seed),
          real(count_calls(7))};
}

} // namespace

int main() {
  constexpr int count = 40;
  static Results got[count];
#pragma omp target teams distribute parallel for map(from : got)
  for (int i = 0; i < count; ++i)
    got[i] = use_all(i + 1);
  for (int i = 0; i < count; ++i) {
    const Results wanted = use_all(i + 1);
    for (std::size_t index = 0; index < wanted.size(); ++index)
      if (!(std::abs(got[i][index] - wanted[index]) <= 1e-11 * std::abs(wanted[index])))
        EXPECT(index, -1), EXPECT(got[i][index], wanted[index]);
  }
  return failures != 0;
}
