! Constant shifts of either sign, of arrays whose extents only the run knows.
! REQUIRES: flang, gpu
! RUN: %run
module shifting
  implicit none
contains
  subroutine shift(n, a, b)
    integer :: n, a(n), b(n, 8)
    b(:, 1) = cshift(a, -1)
    b(:, 2) = cshift(a, -2)
    b(:, 3) = cshift(a, 1)
    b(:, 4) = 0 + cshift(a, -1)
    b(:, 5) = eoshift(a, -1)
    b(:, 6) = eoshift(a, -2)
    b(:, 7) = eoshift(a, 1)
    b(:, 8) = 0 + eoshift(a, -1)
  end subroutine
end module

program shifts
  use shifting
  implicit none
  integer, parameter :: distances(4) = [-1, -2, 1, -1]
  integer :: a(6), on_host(48), on_device(48), expected(48), n, i, k

  a = [(i, i = 1, 6)]
  do n = 1, 6
    expected(:8 * n) = [((modulo(i - 1 + distances(k), n) + 1, i = 1, n), k = 1, 4), &
                        ((merge(i + distances(k), 0, i + distances(k) >= 1 .and. i + distances(k) <= n), &
                          i = 1, n), k = 1, 4)]
    call shift(n, a, on_host)
    !$omp target
    call shift(n, a, on_device)
    !$omp end target
    if (any(on_host(:8 * n) /= expected(:8 * n))) error stop 1
    if (any(on_device(:8 * n) /= expected(:8 * n))) error stop 2
  end do
end program
