! Heat spreads into a square plate from its upper edge. docs/tutorial.md moves this program to the GPU.
program plate
  implicit none
  integer, parameter :: n = 512
  real(8), allocatable :: grid(:, :), next(:, :)
  integer :: step

  allocate (grid(n, n), next(n, n), source=0d0)
  grid(:, 1) = 100
  next(:, 1) = 100

  do step = 1, 100
    call sweep(grid, next)
    call sweep(next, grid)
    if (mod(step, 50) == 0) then
      print '(a, i0, a, f0.4)', 'step ', step, ': ', grid(n / 2 + 1, 11)
    end if
  end do
contains
  subroutine sweep(from, to)
    real(8), intent(in) :: from(:, :)
    real(8), intent(inout) :: to(:, :)
    integer :: row, column
    do row = 2, n - 1
      do column = 2, n - 1
        to(column, row) = (from(column, row - 1) + from(column, row + 1) + from(column - 1, row) + from(column + 1, row)) / 4
      end do
    end do
  end subroutine
end program
