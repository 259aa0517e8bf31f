! The profile and errors name each construct's file and line, also without -g.
! REQUIRES: flang, gpu
! RUN: env FERRY_PROFILE=on %run 2>&1 | %check
! RUN: %aborts absent 2>&1 | %check --check-prefix=ERROR
! CHECK: ferry: profile: {{.*}}
program locations
  implicit none
  real :: values(100), other(100)
  integer :: i
  ! CHECK-DAG: {{.*}}locations.f90:[[@LINE+1]]: enter data {{.*}}
  !$omp target data map(values)
  ! CHECK-DAG: {{.*}}locations.f90:[[@LINE+1]]: target {{.*}}
  !$omp target teams distribute parallel do
  do i = 1, 100
    values(i) = i
  end do
  ! CHECK-DAG: {{.*}}locations.f90:[[@LINE+1]]: update {{.*}}
  !$omp target update from(values)
  ! CHECK-DAG: {{.*}}locations.f90:[[@LINE+1]]: target {{.*}}
  !$omp target nowait map(values)
  values(1) = 2
  !$omp end target
  !$omp taskwait
  !$omp end target data
  if (command_argument_count() == 0) stop
  ! ERROR: ferry: error: {{.*}}locations.f90:[[@LINE+1]]: target region: 'other' {{.*}} is not mapped on the device
  !$omp target map(present, to: other)
  other(1) = 0
  !$omp end target
end program
