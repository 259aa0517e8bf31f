// What hand-written CUDA achieves on the same machine: the floor under yardstick.cpp's rows,
// and the cost of each driver mechanism a runtime could choose. Prints microseconds.
#include <cuda.h>
#include <cuda_runtime.h>
#include <omp.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#define OK(call)                                                                                             \
  if (int code = (call))                                                                                     \
  std::printf("%s failed: %d\n", #call, code), std::exit(1)

constexpr long KiB = 1024, MiB = KiB * KiB;

template <class Body> void row(const std::string &name, int calls, Body body) {
  using Clock = std::chrono::steady_clock;
  body();
  double samples[5];
  for (double &sample : samples) {
    const auto start = Clock::now();
    for (int i = 0; i < calls; ++i)
      body();
    sample = std::chrono::duration<double, std::micro>(Clock::now() - start).count() / calls;
  }
  OK(cudaDeviceSynchronize());
  std::sort(samples, samples + 5);
  std::printf("%-36s %12.2f\n", name.c_str(), samples[2]);
}

__global__ void empty() {}
__global__ void raiseFlag(volatile unsigned *flag, unsigned value) { *flag = value; }
__global__ void add(double *a, const double *b, const double *c, long n) {
  const long i = blockIdx.x * long(blockDim.x) + threadIdx.x;
  if (i < n)
    a[i] = b[i] + 3 * c[i];
}
__global__ void copyStrided(double *to, const double *from, long n, long stride) {
  const long i = blockIdx.x * long(blockDim.x) + threadIdx.x;
  if (i < n)
    to[i] = from[i * stride];
}
__device__ double blockSum(double sum) {
  __shared__ double partial[32];
  for (int d = 16; d; d /= 2)
    sum += __shfl_down_sync(~0u, sum, d);
  if (threadIdx.x % 32 == 0)
    partial[threadIdx.x / 32] = sum;
  __syncthreads();
  sum = threadIdx.x < blockDim.x / 32 ? partial[threadIdx.x] : 0;
  for (int d = 16; d; d /= 2)
    sum += __shfl_down_sync(~0u, sum, d);
  return sum;
}
__global__ void dot(double *out, const double *a, const double *b, long n) {
  double sum = 0;
  for (long i = blockIdx.x * long(blockDim.x) + threadIdx.x; i < n; i += long(gridDim.x) * blockDim.x)
    sum += a[i] * b[i];
  sum = blockSum(sum);
  if (threadIdx.x == 0)
    atomicAdd(out, sum);
}
__global__ void gemv(double *y, const double *m, const double *x, long n) {
  double sum = 0;
  for (long col = threadIdx.x; col < n; col += blockDim.x)
    sum += m[blockIdx.x * n + col] * x[col];
  sum = blockSum(sum);
  if (threadIdx.x == 0)
    y[blockIdx.x] = sum;
}

int main() {
  const long n = 64 * MiB, big = 256 * MiB;
  cudaStream_t s, lanes[12];
  double *a, *b, *c;
  char *pinned;
  unsigned *flag, ticket = 0;
  OK(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking));
  for (auto &lane : lanes)
    OK(cudaStreamCreateWithFlags(&lane, cudaStreamNonBlocking));
  std::vector<double> values(n);
  for (long i = 0; i < n; ++i)
    values[i] = double(i % 1000);
  char *pageable = reinterpret_cast<char *>(values.data());
  for (double **array : {&a, &b, &c}) {
    OK(cudaMalloc(array, 8 * n));
    OK(cudaMemcpy(*array, pageable, 8 * n, cudaMemcpyDefault));
  }
  OK(cudaMallocHost(&pinned, big));
  OK(cudaMallocHost(&flag, 64));
  std::memcpy(pinned, pageable, big);
  double *staged = reinterpret_cast<double *>(pinned);
  const auto wait = [&] { OK(cudaStreamSynchronize(s)); };
  const auto copy = [&](void *to, const void *from, long bytes) {
    OK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, s));
  };
  const auto spin = [&] {
    while (*static_cast<volatile unsigned *>(flag) != ticket) {
    }
  };

  row("launch+sync", 2000, [&] { empty<<<1, 32, 0, s>>>(), wait(); });
  row("launch+write_value+spin", 2000, [&] {
    empty<<<1, 32, 0, s>>>();
    OK(cuStreamWriteValue32(s, CUdeviceptr(flag), ++ticket, 0));
    spin();
  });
  row("launch+kernel_flag+spin", 2000, [&] { raiseFlag<<<1, 1, 0, s>>>(flag, ++ticket), spin(); });
  row("500_launches+sync", 4, [&] {
    for (int i = 0; i < 500; ++i)
      empty<<<1, 32, 0, s>>>();
    wait();
  });
  row("500_adds+sync", 4, [&] {
    for (int i = 0; i < 500; ++i)
      add<<<4, 256, 0, s>>>(a, b, c, KiB);
    wait();
  });
  cudaEvent_t event;
  OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  row("event_record", 2000, [&] { OK(cudaEventRecord(event, s)); });
  row("event_query", 2000, [&] { OK(cudaEventQuery(event)); });
  row("get_address_range", 2000, [&] {
    CUdeviceptr base;
    size_t size;
    OK(cuMemGetAddressRange(&base, &size, CUdeviceptr(a)));
  });
  row("alloc+free_1MiB", 50, [&] {
    void *p;
    OK(cudaMalloc(&p, MiB));
    OK(cudaFree(p));
  });

  for (long bytes : {8L, 4 * KiB, 64 * KiB}) {
    const std::string size = std::to_string(bytes) + "B";
    const int blocks = int((bytes / 8 + 255) / 256);
    row("in+kernel+out_pageable_" + size, 500,
        [&] { copy(a, pageable, bytes), empty<<<1, 32, 0, s>>>(), copy(pageable, a, bytes), wait(); });
    row("in+kernel+out_pinned_" + size, 500,
        [&] { copy(a, pinned, bytes), empty<<<1, 32, 0, s>>>(), copy(pinned, a, bytes), wait(); });
    row("in+kernel+out_copykernels_" + size, 500, [&] {
      copyStrided<<<blocks, 256, 0, s>>>(a, staged, bytes / 8, 1);
      empty<<<1, 32, 0, s>>>();
      copyStrided<<<blocks, 256, 0, s>>>(staged, a, bytes / 8, 1), wait();
    });
    row("kernel_on_pinned_" + size, 500,
        [&] { copyStrided<<<blocks, 256, 0, s>>>(staged, staged + MiB, bytes / 8, 1), wait(); });
  }

  for (int threads : {1, 8})
    row("200_maps_64KiB_threads=" + std::to_string(threads), 1, [&] {
#pragma omp parallel for num_threads(threads)
      for (int t = 0; t < threads; ++t) {
        const long bytes = 64 * KiB, count = bytes / 8;
        double *device = a + t * count, *slot = staged + t * count, *host = values.data() + t * count;
        for (int step = 0; step < 200; ++step) {
          std::memcpy(slot, host, bytes);
          OK(cudaMemcpyAsync(device, slot, bytes, cudaMemcpyDefault, lanes[t]));
          add<<<count / 256, 256, 0, lanes[t]>>>(device, b, c, count);
          OK(cudaMemcpyAsync(slot, device, bytes, cudaMemcpyDefault, lanes[t]));
          OK(cudaStreamSynchronize(lanes[t]));
          std::memcpy(host, slot, bytes);
        }
      }
    });

  row("to_pinned_1MiB", 50, [&] { copy(a, pinned, MiB), wait(); });
  row("to_pinned_256MiB", 2, [&] { copy(a, pinned, big), wait(); });
  row("from_pinned_256MiB", 2, [&] { copy(pinned, a, big), wait(); });
  row("to_pageable_256MiB", 1, [&] { copy(a, pageable, big), wait(); });
  row("from_pageable_256MiB", 1, [&] { copy(pageable, a, big), wait(); });
  row("register+unregister_256MiB", 1, [&] {
    OK(cudaHostRegister(pageable, big, 0));
    OK(cudaHostUnregister(pageable));
  });
  for (int threads : {1, 4, 8, 12})
    for (bool toDevice : {true, false})
      row(std::string(toDevice ? "to" : "from") + "_staged_256MiB_threads=" + std::to_string(threads), 1,
          [&] {
            const long chunk = 2 * MiB;
#pragma omp parallel for num_threads(threads) schedule(dynamic)
            for (long at = 0; at < big; at += chunk) {
              const int t = omp_get_thread_num();
              char *slot = pinned + t * chunk, *device = reinterpret_cast<char *>(a) + at;
              if (toDevice)
                std::memcpy(slot, pageable + at, chunk);
              OK(cudaMemcpyAsync(toDevice ? device : slot, toDevice ? slot : device, chunk, cudaMemcpyDefault,
                                 lanes[t]));
              OK(cudaStreamSynchronize(lanes[t]));
              if (!toDevice)
                std::memcpy(pageable + at, slot, chunk);
            }
          });

  // The host's share of a pipeline of pageable data, with no use of the bus.
  for (int threads : {4, 8, 12})
    row("host_in+out_256MiB_threads=" + std::to_string(threads), 1, [&] {
      const long chunk = 2 * MiB;
#pragma omp parallel for num_threads(threads) schedule(dynamic)
      for (long at = 0; at < big; at += chunk) {
        char *slot = pinned + omp_get_thread_num() * chunk;
        std::memcpy(slot, pageable + at, chunk);
        std::memcpy(pageable + big + at, slot, chunk);
      }
    });

  row("face_memcpy2d", 5, [&] {
    OK(cudaMemcpy2DAsync(pageable, 2048, a, 2048, 8, 65536, cudaMemcpyDeviceToHost, s));
    wait();
  });
  row("face_pack_kernel", 5, [&] {
    copyStrided<<<256, 256, 0, s>>>(staged, a, 65536, 256), wait();
    for (long i = 0; i < 65536; ++i)
      values[i * 256] = staged[i];
  });

  for (long count : {4 * KiB, MiB, n})
    row("dot_" + std::to_string(count), 50, [&] {
      OK(cudaMemsetAsync(a, 0, 8, s));
      dot<<<std::min(528L, count / 1024), 1024, 0, s>>>(a, b, c, count);
      copy(pinned, a, 8), wait();
    });
  row("triad_64Mi", 20, [&] { add<<<n / 256, 256, 0, s>>>(a, b, c, n), wait(); });
  row("gemv_8000", 20, [&] { gemv<<<8000, 256, 0, s>>>(a, b, c, 8000), wait(); });
}
