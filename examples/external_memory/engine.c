// Another engine on the same GPU, here plain CUDA driver code, works in place on a buffer that Ferry exports.
//
//   ferry-cc -O2 engine.c -I$CUDA_HOME/include -L$CUDA_HOME/lib64/stubs -lcuda -o engine && ./engine

#include <cuda.h>
#include <ferry/ferry.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { count = 1 << 20 };

static void require(int status, const char *what) {
  if (status == 0)
    return;
  fprintf(stderr, "engine: %s failed with status %d. %s\n", what, status, ferry_last_error());
  exit(1);
}

// It knows nothing but the file descriptor, which could as well have come from another process.
static void fill_with_sevens(int descriptor, size_t size, CUdevice gpu) {
  CUcontext context;
  require(cuDevicePrimaryCtxRetain(&context, gpu) || cuCtxPushCurrent(context), "opening the GPU");
  CUmemGenericAllocationHandle handle;
  CUdeviceptr address;
  const CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, gpu}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  require(cuMemImportFromShareableHandle(&handle, (void *)(intptr_t)descriptor,
                                         CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR),
          "importing");
  require(cuMemAddressReserve(&address, size, 0, 0, 0) || cuMemMap(address, size, 0, handle, 0) ||
              cuMemSetAccess(address, size, &access, 1),
          "mapping");
  require(cuMemsetD32(address, 7, count) || cuCtxSynchronize(), "filling");
  cuMemUnmap(address, size);
  cuMemAddressFree(address, size);
  cuMemRelease(handle);
  cuCtxPopCurrent(&context);
  cuDevicePrimaryCtxRelease(gpu);
}

int main(void) {
  ferry_buffer buffer;
  int descriptor;
  int missing;
  size_t size;
  require(ferry_buffer_create(NULL, count * sizeof(int), omp_get_default_device(), &buffer), "creating");
  require(ferry_buffer_export(buffer, &descriptor, &size), "exporting");

  omp_interop_t interop = omp_interop_none;
#pragma omp interop init(target : interop)
  const CUdevice gpu = (CUdevice)omp_get_interop_int(interop, omp_ipr_device, &missing);
#pragma omp interop destroy(interop)
  require(missing, "finding a GPU");
  fill_with_sevens(descriptor, size, gpu);
  close(descriptor);

  const int *values = ferry_buffer_pointer(buffer);
  long sum = 0;
#pragma omp target teams distribute parallel for is_device_ptr(values) reduction(+ : sum)
  for (int i = 0; i < count; ++i)
    sum += values[i];
  require(ferry_buffer_close(buffer), "closing");
  printf("sum %ld: %s\n", sum, sum == 7L * count ? "correct" : "WRONG");
  return sum != 7L * count;
}
