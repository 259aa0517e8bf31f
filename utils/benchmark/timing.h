// What the benchmark's own programs share. They print rows like yardstick.cpp: a name and microseconds.
#pragma once

#include <omp.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <string>

/// Microseconds for one call of `body`: the median of three samples of about 10 ms, after a warm-up.
template <class Body> double microseconds(Body body) {
  using Clock = std::chrono::steady_clock;
  const auto time_calls = [&](long calls) {
    const auto start = Clock::now();
    for (long call = 0; call < calls; ++call)
      body();
    return std::chrono::duration<double, std::micro>(Clock::now() - start).count() / calls;
  };
  body();
  const double estimate = time_calls(1);
  const long calls = std::clamp(static_cast<long>(10000 / estimate), 1L, 2000L);
  std::array samples{time_calls(calls), time_calls(calls), calls == 1 ? estimate : time_calls(calls)};
  std::sort(samples.begin(), samples.end());
  return samples[1];
}

inline void print_row(const std::string &name, double time, bool right) {
  if (right)
    std::printf("%-24s %12.2f\n", name.c_str(), time);
  else
    std::printf("%-24s WRONG\n", name.c_str());
  std::fflush(stdout);
}

inline bool offloads() {
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  if (on_host != 0)
    std::puts("no offload device");
  return on_host == 0;
}
