! Three kernels that languages.c also has. Each line of the output is a kernel's name and its microseconds.
program languages
  use omp_lib
  implicit none
  integer, parameter :: tile_size = 32, rounds = 50
  real(8), allocatable :: from(:, :), to(:, :)
  character(12) :: argument = '256'
  integer :: n, x
  if (command_argument_count() > 0) call get_command_argument(1, argument)
  read (argument, *) n
  n = tile_size * n
  allocate (from(n, n), to(n, n))
  do x = 1, n
    from(x, :) = x - 1
  end do
  !$omp target data map(to: from) map(alloc: to)
  call measure('stencil', stencil, 6, 2, 5d0)
  call measure('transpose', transposition, 6, 2, 1d0)
  call measure('row_sums', row_sums, 6, 1, real(n, 8) * (n - 1) / 2)
  !$omp end target data
contains
  subroutine stencil(n, from, to)
    integer :: n, x, y
    real(8) :: from(n, n), to(n, n)
    !$omp target teams distribute parallel do collapse(2)
    do y = 2, n - 1
      do x = 2, n - 1
        to(x, y) = (from(x - 1, y) + from(x + 1, y) + from(x, y - 1) + from(x, y + 1)) / 4
      end do
    end do
  end subroutine

  subroutine transposition(n, from, to)
    integer :: n, x, y, i, j
    real(8) :: from(n, n), to(n, n), tile(tile_size + 1, tile_size)
    !$omp target teams distribute collapse(2) thread_limit(256) private(tile)
    do y = 0, n - 1, tile_size
      do x = 0, n - 1, tile_size
        !$omp parallel
        !$omp do collapse(2)
        do j = 1, tile_size
          do i = 1, tile_size
            tile(i, j) = from(x + i, y + j)
          end do
        end do
        !$omp do collapse(2)
        do i = 1, tile_size
          do j = 1, tile_size
            to(y + j, x + i) = tile(i, j)
          end do
        end do
        !$omp end parallel
      end do
    end do
  end subroutine

  subroutine row_sums(n, from, to)
    integer :: n, x, y
    real(8) :: from(n, n), to(n, n), total
    !$omp target teams distribute private(total)
    do y = 1, n
      total = 0
      !$omp parallel do reduction(+: total)
      do x = 1, n
        total = total + from(x, y)
      end do
      to(y, 1) = total
    end do
  end subroutine

  ! `wanted` is the result at (x, y).
  subroutine measure(name, kernel, x, y, wanted)
    character(*) :: name
    procedure(stencil) :: kernel
    integer :: x, y, round
    real(8) :: wanted, start, seconds
    call kernel(n, from, to)
    start = omp_get_wtime()
    do round = 1, rounds
      call kernel(n, from, to)
    end do
    seconds = omp_get_wtime() - start
    !$omp target update from(to(x:x, y))
    if (to(x, y) == wanted) then
      print '(a, 1x, f0.1)', name, 1d6 * seconds / rounds
    else
      print '(a, 1x, a)', name, 'WRONG'
    end if
  end subroutine
end program
