! Another file knows a module's `declare target` variables, also from a module file that only a check of the
! syntax has made.
! REQUIRES: flang, gpu
! BUILD: rm -rf %t.modules && mkdir %t.modules && %fc -cpp -DMODULES -fsyntax-only %s
! BUILD: %fc -cpp -fdo-concurrent-to-openmp=device -c %s -o %t.early.o
! BUILD: %fc -cpp -DMODULES -c %s -o %t.modules.o
! BUILD: %fc -cpp -fdo-concurrent-to-openmp=device -c %s -o %t.o && cmp %t.o %t.early.o
! BUILD: %fc %t.o %t.modules.o -o %t
! RUN: %run
#ifdef MODULES
module declared_state
  implicit none
  real(8) :: step, plain, table(3), factor
  integer, bind(c, name='declared_rounds') :: rounds
  integer :: in_block
  common /declared_block/ in_block
  !$omp declare target(step, rounds, /declared_block/)
  !$omp declare target link(table, factor)
contains
  real(8) function look_up(i)
    !$omp declare target
    integer, intent(in) :: i
    look_up = factor * table(i)
  end function
end module

module declared_facade
  use declared_state
end module
#else
program declared_in_modules
  use declared_facade
  implicit none
  real(8) :: seen(3)
  integer :: i
  step = 1
  rounds = 2
  in_block = 3
  plain = 4
  !$omp target update to(step, rounds, in_block)
  !$omp target
  step = step * plain
  rounds = rounds + 10
  in_block = in_block + 20
  !$omp end target
  if (step /= 1 .or. rounds /= 2 .or. in_block /= 3) error stop 1
  !$omp target teams loop
  do i = 1, 3
    seen(i) = step + rounds + in_block
  end do
  if (any(seen /= 39)) error stop 2
  do concurrent (i = 1:3)
    seen(i) = step + plain
  end do
  if (any(seen /= 8)) error stop 3
  !$omp target update from(step, rounds, in_block)
  if (step /= 4 .or. rounds /= 12 .or. in_block /= 23) error stop 4

  table = [1, 2, 3]
  factor = 2
  !$omp target teams loop map(to: table)
  do i = 1, 3
    seen(i) = look_up(i) + factor
  end do
  if (any(seen /= [4, 6, 8])) error stop 5
end program
#endif
