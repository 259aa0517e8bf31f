! Assignments that must save their operands before they assign any element.
! REQUIRES: flang, gpu
! BUILD: %fc %s -o %t
! RUN: %run
program saved_operands
  implicit none
  type :: row
    real(8), allocatable :: values(:)
  end type
  type(row) :: rows(2), wanted(2)
  real(8) :: list(4), square(12, 12), expected(12, 12)
  integer :: i

  rows(1)%values = [1, 2, 3]
  rows(2)%values = [4, 5, 6]
  list = [1, 2, 3, 4]
  square = reshape([(i, i = 1, 144)], [12, 12])
  wanted = rows
  expected = square
  forall (i = 1:12) expected(i, 1:i) = expected(1:i, 13 - i)
  forall (i = 1:2) wanted(i)%values(:) = wanted(3 - i)%values(3:1:-1)
  !$omp target
  list([1, 3]) = list([3, 1])
  forall (i = 1:12) square(i, 1:i) = square(1:i, 13 - i)
  forall (i = 1:2) rows(i)%values(:) = rows(3 - i)%values(3:1:-1)
  !$omp end target
  if (any(list /= [3, 2, 1, 4])) error stop 1
  if (any(square /= expected)) error stop 2
  if (any(rows(1)%values /= [6, 5, 4]) .or. any(rows(2)%values /= wanted(2)%values)) error stop 3
end program
