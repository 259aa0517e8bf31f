! Solves Laplace's equation on a square by Jacobi iteration. The grids stay on the device throughout.
!   ferry-fortran -O2 jacobi.f90 -o jacobi && ./jacobi
program jacobi
  use omp_lib
  implicit none
  integer, parameter :: n = 127, most_sweeps = 100000, sweeps_per_check = 100
  real(8), parameter :: tolerance = 1d-7
  real(8), allocatable :: grid(:, :), next(:, :)
  logical :: on_host
  integer :: sweeps

  ! One edge is held at 1 and the others at 0, so by symmetry the centre tends to 1/4.
  allocate (grid(0:n + 1, 0:n + 1), source=0d0)
  grid(:, 0) = 1
  next = grid

  !$omp target map(from: on_host)
  on_host = omp_is_initial_device()
  !$omp end target

  !$omp target data map(grid) map(to: next)
  do sweeps = 2, most_sweeps, 2
    call sweep(grid, next)
    call sweep(next, grid)
    if (mod(sweeps, sweeps_per_check) /= 0) cycle
    if (largest_change(next, grid) < tolerance) exit
  end do
  !$omp end target data

  print '(a, i0, a, f6.4, 2a)', 'After ', sweeps, ' sweeps the centre is ', grid((n + 1)/2, (n + 1)/2), &
    ', computed on the ', trim(merge('host', 'GPU ', on_host))
  if (abs(grid((n + 1)/2, (n + 1)/2) - 0.25d0) > 1d-3) error stop 'the centre should be 0.25'

contains
  subroutine sweep(old, new)
    real(8), intent(in) :: old(0:n + 1, 0:n + 1)
    real(8), intent(inout) :: new(0:n + 1, 0:n + 1)
    integer :: i, j

    !$omp target teams distribute parallel do collapse(2)
    do j = 1, n
      do i = 1, n
        new(i, j) = (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1))/4
      end do
    end do
  end subroutine

  function largest_change(old, new) result(largest)
    real(8), intent(in) :: old(0:n + 1, 0:n + 1), new(0:n + 1, 0:n + 1)
    real(8) :: largest
    integer :: i, j

    largest = 0
    !$omp target teams distribute parallel do collapse(2) reduction(max: largest)
    do j = 1, n
      do i = 1, n
        largest = max(largest, abs(new(i, j) - old(i, j)))
      end do
    end do
  end function
end program
