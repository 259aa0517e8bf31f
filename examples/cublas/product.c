// cuBLAS between two target regions. Dependences alone order the three steps: the program calls no
// synchronisation routine, and the matrices stay on the GPU.
//
//   ferry-cc -O2 product.c -I$CUDA_HOME/include -L$CUDA_HOME/lib64 -lcublas -o product && ./product

#include <cublas_v2.h>
#include <omp.h>
#include <stdio.h>

enum { n = 2048 };
static double a[n * n];
static double c[n * n];

int main(void) {
  omp_interop_t interop = omp_interop_none;
#pragma omp interop init(targetsync : interop)
  cudaStream_t stream = omp_get_interop_ptr(interop, omp_ipr_targetsync, NULL);
  cublasHandle_t blas = NULL;
  if (stream == NULL || cublasCreate(&blas) != CUBLAS_STATUS_SUCCESS) {
    fprintf(stderr, "product: this example needs a GPU\n");
    return 1;
  }
  cublasSetStream(blas, stream);

  double trace = 0;
  cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
#pragma omp target data map(alloc : a, c) map(trace)
  {
#pragma omp target teams distribute parallel for nowait depend(out : a)
    for (int i = 0; i < n * n; ++i)
      a[i] = 2;

    // What enters the stream from here on follows the region above.
#pragma omp interop use(interop) nowait depend(in : a)
    const int device = omp_get_default_device();
    const double one = 1;
    const double zero = 0;
    const double *factor = omp_get_mapped_ptr(a, device);
    status = cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, factor, n, factor, n, &zero,
                         omp_get_mapped_ptr(c, device), n);
    // What depends on c follows all that is in the stream now.
#pragma omp interop use(interop) nowait depend(out : c)

#pragma omp target teams distribute parallel for reduction(+ : trace) depend(in : c)
    for (int i = 0; i < n; ++i)
      trace += c[i * n + i];
  }
  cublasDestroy(blas);
#pragma omp interop destroy(interop)

  const int correct = status == CUBLAS_STATUS_SUCCESS && trace == 4.0 * n * n;
  printf("trace %.0f: %s\n", trace, correct ? "correct" : "WRONG");
  return correct ? 0 : 1;
}
