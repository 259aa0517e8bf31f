! A procedure finds the data of `declare target` allocatables, however it has been mapped.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -module-dir %t.modules %s -o %t
! RUN: %run
module tables
  implicit none
  real(8), allocatable :: entered(:), linked(:)
  !$omp declare target enter(entered) link(linked)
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
end program
