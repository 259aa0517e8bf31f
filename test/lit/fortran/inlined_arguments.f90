! What one call writes through one argument, the next reads through another.
! REQUIRES: flang, gpu
! RUN: %run 2>&1 | %check
module steps
  implicit none
  type matrix
    complex(8) :: cells(3, 3)
  end type
contains
  elemental type(matrix) function times(a, b)
    type(matrix), intent(in) :: a, b
    times%cells = matmul(a%cells, b%cells)
  end function

  subroutine increment(from, to, i, j)
    integer :: from(*), to(*), i, j
    to(j) = from(i) + 1
  end subroutine

  subroutine chain(a, b, c, places)
    integer :: a(*), b(*), c(*), places(2)
    call increment(a, b, places(1), places(1))
    call increment(c, a, places(2), places(2))
    call increment(a, b, places(1), places(2))
  end subroutine
end module

program inlined_arguments
  use steps
  implicit none
  type(matrix) :: links(2, 4), factor
  integer :: a(4), b(4), c(4), places(2), i

  links = matrix(2)
  factor = matrix(3)
  !$omp target teams distribute parallel do
  do i = 1, 4
    links(:, i) = times(times(links(:, i), factor), factor)
  end do
  ! CHECK: 1458
  print '(i0)', nint(real(sum(links(2, 4)%cells)))

  places = 2 + command_argument_count()
  a = 0
  c = 10
  !$omp target
  call chain(a, b, c, places)
  !$omp end target
  ! CHECK-NEXT: 12
  print '(i0)', b(2)

  a = 0
  call chain(a, b, c, places)
  ! CHECK-NEXT: 12
  print '(i0)', b(2)
end program
