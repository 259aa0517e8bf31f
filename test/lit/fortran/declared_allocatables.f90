! A procedure finds the data of `declare target` arrays, however it has been mapped or updated.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -module-dir %t.modules %s -o %t
! RUN: %run
module tables
  implicit none
  real(8), allocatable :: entered(:), linked(:)
  real(8) :: fixed(5) = 0
  !$omp declare target enter(entered, fixed) link(linked)
contains
  real(8) function look_up(k)
    !$omp declare target
    integer, intent(in) :: k
    look_up = entered(k) + linked(k)
  end function
end module

program declared_allocatables
  use tables
  implicit none
  real(8) :: results(2)

  entered = [1, 2]
  linked = [10, 20]
  !$omp target data map(to: entered, linked)
  !$omp target
  results(1) = look_up(1)
  !$omp end target
  !$omp end target data
  linked = [10, 20, 30] * 2
  !$omp target map(to: entered, linked)
  results(2) = look_up(2)
  !$omp end target
  if (any(results /= [11, 42])) error stop 1

  fixed = [1, 2, 3, 4, 5]
  !$omp target update to(fixed(2:3))
  !$omp target map(always, to: fixed(5:5))
  fixed = 10 * fixed + 1
  !$omp end target
  !$omp target update from(fixed(3:5))
  if (any(fixed /= [1, 2, 31, 1, 51])) error stop 2
end program
