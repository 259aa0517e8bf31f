#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// From a static library, for use inside target regions.
#pragma omp begin declare target
double length(double x, double y);
#pragma omp end declare target

// From a shared library, with a target region of its own.
int sum_up_to(int last);

#ifdef __cplusplus
}
#endif
