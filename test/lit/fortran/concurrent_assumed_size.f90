! A `do concurrent` with an assumed-size array runs on the host, unless the program maps its data.
! REQUIRES: flang, gpu
! BUILD: %fc -fdo-concurrent-to-openmp=device %s -o %t
! RUN: %run 2>&1 | %check
program concurrent_assumed_size
  implicit none
  real :: x(3, 4), y(12)
  integer :: i
  do concurrent (i = 1:12)
    y(i) = i
  end do
  x = 0
  call add(4, y, x)
  call add(4, y, x)
  if (any(x /= reshape(2 * y, [3, 4]))) error stop 1

  !$omp target data map(x) map(to: y)
  call add(4, y, x)
  if (x(1, 1) /= 2) error stop 2
  !$omp end target data
  if (any(x /= reshape(3 * y, [3, 4]))) error stop 3
  print '(a)', 'done'
contains
  subroutine add(n, from, to)
    integer :: n, i, j
    real :: from(*), to(3, *)
    ! CHECK: ferry: warning: {{.*}}assumed_size.f90:[[@LINE+3]]: {{.*}}runs on the host, as the size of '{{from|to}}' is not known
    ! CHECK-NEXT: help: declare its last bound, {{.*}}
    ! CHECK-NEXT: done
    do concurrent (j = 1:n, i = 1:3)
      to(i, j) = to(i, j) + from(i + 3 * (j - 1))
    end do
  end subroutine
end program
