! Messages name a variable's data, whether or not a clause lists it.
! REQUIRES: flang, gpu
! RUN: env LIBOMPTARGET_INFO=8 %run 2>&1 | grep -E ' mapped .*00 bytes' | %check
! CHECK-DAG: {{.*}} mapped 'listed' (400 bytes {{.*}}
! CHECK-DAG: {{.*}} mapped 'state%cells' (1200 bytes {{.*}}
! CHECK-DAG: {{.*}} mapped 'unlisted' (800 bytes {{.*}}
! CHECK-DAG: {{.*}} mapped 'fixed' (1600 bytes {{.*}}
program names
  implicit none
  type field
    real, allocatable :: cells(:)
  end type
  type(field) :: state
  real, allocatable :: listed(:), unlisted(:)
  real :: fixed(400)
  allocate (listed(100), unlisted(200), state%cells(300), source=0.0)
  !$omp target data map(listed, state%cells)
  !$omp target
  unlisted(1) = 1
  fixed(1) = 2
  !$omp end target
  !$omp end target data
end program
