! Target constructs in a host parallel region, where flang loses their source locations.
! REQUIRES: gpu, flang
! RUN: %run 2>&1 | %check
program host_threads
  use omp_lib
  implicit none
  integer :: first, later, columns(3, 2), me

  first = 0; later = 0; columns = 0
  !$omp parallel num_threads(2)
  !$omp single
  !$omp target map(first)
  first = first + 1
  !$omp end target
  !$omp target map(later) nowait
  later = later + 2
  !$omp end target
  !$omp end single
  !$omp end parallel
  ! CHECK: single: 1 2
  print '(a, 2(1x, i0))', 'single:', first, later

  !$omp parallel do num_threads(2)
  do me = 1, 2
    !$omp target map(columns(:, me)) if(me == 2)
    columns(:, me) = merge(me, -me, omp_is_initial_device())
    !$omp end target
  end do
  ! CHECK-NEXT: columns: 1 1 1 -2 -2 -2
  print '(a, 6(1x, i0))', 'columns:', columns
end program
