// Looks for cliffs between the yardstick's rows. Rows are named "<sweep>/<size>"; arguments select sweeps.
#include "timing.h"

#include <cstring>
#include <memory>
#include <numeric>
#include <vector>

namespace {

constexpr long mib = 1L << 20;
constexpr long largest_copy = 4096 * mib;
constexpr long largest_map = 256 * mib;

std::string row(const char *sweep, long size) { return std::string(sweep) + "/" + std::to_string(size); }

/// Powers of two, and, where runtimes change their method, the sizes just past them.
std::vector<long> copy_sizes(long largest) {
  std::vector<long> sizes;
  for (long size = 8; size <= largest; size *= size < 1024 || size >= 64 * mib ? 4 : 2) {
    sizes.push_back(size);
    if (size >= 4096 && size <= 8 * mib)
      sizes.push_back(size + 8);
  }
  return sizes;
}

void copies() {
  const std::unique_ptr<long[]> storage(new long[largest_copy / 8]);
  long *data = storage.get();
  const auto fill = [data](long count, long factor) {
#pragma omp parallel for if (count > mib)
    for (long i = 0; i < count; ++i)
      data[i] = factor * i;
  };
#pragma omp target data map(alloc : data[ : largest_copy / 8])
  for (const long size : copy_sizes(largest_copy)) {
    const long count = size / 8;
    fill(count, size);
    const double up = microseconds([=] {
#pragma omp target update to(data[ : count])
    });
    fill(count, -1);
    const double down = microseconds([=] {
#pragma omp target update from(data[ : count])
    });
    bool right = true;
#pragma omp parallel for reduction(&& : right) if (count > mib)
    for (long i = 0; i < count; ++i)
      right = right && data[i] == size * i;
    print_row(row("copy_to", size), up, right);
    print_row(row("copy_from", size), down, right);
  }
}

/// The host has never touched the pages. The quickest round counts, as a virtual machine is slow to give any
/// page for the first time.
void fresh_pages() {
  constexpr long count = 128 * mib;
  double least = 0;
  bool right = true;
  for (int round = 0; round < 3; ++round) {
    const std::unique_ptr<long[]> storage(new long[count]);
    long *data = storage.get();
#pragma omp target enter data map(alloc : data[ : count])
#pragma omp target teams distribute parallel for
    for (long i = 0; i < count; ++i)
      data[i] = i;
    const double start = omp_get_wtime();
#pragma omp target exit data map(from : data[ : count])
    const double time = 1e6 * (omp_get_wtime() - start);
    least = round == 0 ? time : std::min(least, time);
    right = right && data[count - 1] == count - 1;
  }
  print_row(row("fresh_from", 8 * count), least, right);
}

/// Maps `values` to and from a kernel that adds 1 to each.
void increment(std::vector<long> &values) {
  long *data = values.data();
  const long count = static_cast<long>(values.size());
#pragma omp target teams distribute parallel for map(data[ : count])
  for (long i = 0; i < count; ++i)
    ++data[i];
}

bool all_equal(const std::vector<long> &values, long value) {
  return std::all_of(values.begin(), values.end(), [value](long each) { return each == value; });
}

void maps() {
  for (const long size : copy_sizes(largest_map)) {
    std::vector<long> values(size / 8);
    long calls = 0;
    const double time = microseconds([&] {
      increment(values);
      ++calls;
    });
    print_row(row("map", size), time, all_equal(values, calls));
  }
}

/// The time for every thread to map 64 KiB of its own 50 times.
void threads() {
  for (const int count : {1, 2, 4, 8, 12, 16}) {
    std::vector arrays(count, std::vector<long>(8192));
    long calls = 0;
    const double time = microseconds([&] {
#pragma omp parallel for num_threads(count)
      for (int thread = 0; thread < count; ++thread)
        for (int step = 0; step < 50; ++step)
          increment(arrays[thread]);
      calls += 50;
    });
    print_row(row("threads", count), time, std::all_of(arrays.begin(), arrays.end(), [&](const auto &array) {
                return all_equal(array, calls);
              }));
  }
}

/// With that many mappings live: the time to add and remove one more, and to run a kernel on one of them.
void mappings() {
  constexpr long most = 1'000'000;
  constexpr long width = 8;
  std::vector<long> storage((most + 1) * width);
  long live = 0;
  for (long wanted = 1; wanted <= most; wanted *= 10) {
    for (; live < wanted; ++live) {
      [[maybe_unused]] long *data = &storage[live * width];
#pragma omp target enter data map(alloc : data[ : width])
    }
    long *extra = &storage[most * width];
    const double churn = microseconds([=] {
#pragma omp target data map(alloc : extra[ : width])
      {
      }
    });
    print_row(row("enter_exit", live), churn, omp_target_is_present(extra, omp_get_default_device()) == 0);

    long turn = 0;
    long *data = nullptr;
    const double launch = microseconds([&] {
      long *chosen = data = &storage[++turn * 7919 % live * width];
      const long value = turn;
#pragma omp target map(chosen[ : width])
      chosen[0] = value;
    });
#pragma omp target update from(data[ : 1])
    print_row(row("launch", live), launch, data[0] == turn);
  }
}

struct Cell {
  long count;
  long *values;
};
#pragma omp declare mapper(Cell cell) map(cell, cell.values[ : cell.count])

/// Stops early on a runtime for which the next size would take minutes.
void mappers() {
  double time = 0;
  for (long count = 100; count <= 1'000'000 && time < 250'000; count *= 10) {
    std::vector storage(count, std::vector<long>(16));
    std::vector<Cell> all;
    all.reserve(count);
    for (auto &values : storage)
      all.push_back({16, values.data()});
    Cell *cells = all.data();
    long calls = 0;
    time = microseconds([&calls, cells, count] {
#pragma omp target teams distribute parallel for map(cells[ : count])
      for (long i = 0; i < count; ++i)
        for (long j = 0; j < cells[i].count; ++j)
          ++cells[i].values[j];
      ++calls;
    });
    print_row(row("mapper", count), time,
              std::all_of(storage.begin(), storage.end(),
                          [&](const auto &values) { return all_equal(values, calls); }));
  }
}

} // namespace

int main(int argc, char **argv) {
  if (!offloads())
    return 2;
  const std::pair<std::string, void (*)()> sweeps[] = {{"copies", copies},   {"fresh", fresh_pages},
                                                       {"maps", maps},       {"threads", threads},
                                                       {"mappers", mappers}, {"mappings", mappings}};
  for (const auto &[name, sweep] : sweeps)
    if (argc == 1 || std::count(argv + 1, argv + argc, name) != 0)
      sweep();
}
