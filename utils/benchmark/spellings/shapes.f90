! Pairs of kernels with the same result: as a real code wrote it, and as an expert would rewrite it.
! Prints the microseconds of both and their ratio, and stops with 1 if a pair's results differ. The argument scales the sizes.
module kernels
  implicit none
contains
  subroutine column_automatic(levels, a, out)
    !$omp declare target
    integer, value :: levels
    real(8) :: a, out, w(levels)
    integer :: l
    w(1) = a
    do l = 2, levels; w(l) = 0.5d0 * w(l - 1) + l; end do
    out = 0
    do l = levels, 1, -1; out = 0.9d0 * out + w(l); end do
  end subroutine

  subroutine column_fixed(levels, a, out)
    !$omp declare target
    integer, value :: levels
    real(8) :: a, out, w(40)
    integer :: l
    w(1) = a
    do l = 2, levels; w(l) = 0.5d0 * w(l - 1) + l; end do
    out = 0
    do l = levels, 1, -1; out = 0.9d0 * out + w(l); end do
  end subroutine

  subroutine run(way, n, rows, levels, a, b)
    integer :: way, n, rows, levels, i, r, sweep
    real(8) :: a(n), b(n), total
    real :: single
    select case (way)
    case (1)
      !$omp target teams distribute parallel do
      do i = 1, n / 16; call column_automatic(levels, a(i), b(i)); end do
    case (2)
      !$omp target teams distribute parallel do
      do i = 1, n / 16; call column_fixed(levels, a(i), b(i)); end do
    case (3)
      do concurrent (r = 1:rows)
        total = 0
        do concurrent (i = 1:n / rows) reduce(+: total)
          total = total + a((r - 1) * (n / rows) + i)
        end do
        b(r) = total
      end do
    case (4)
      ! In single precision, which is exact here, as flang cannot compile both kinds of reduction for one type.
      !$omp target teams distribute private(single)
      do r = 1, rows
        single = 0
        !$omp parallel do reduction(+: single)
        do i = 1, n / rows; single = single + real(a((r - 1) * (n / rows) + i)); end do
        b(r) = single
      end do
    case (5, 6)
      !$omp target data map(to: a) map(b) if(way == 6)
      do sweep = 1, 50
        do concurrent (i = 1:n)
          b(i) = 0.5d0 * b(i) + a(i)
        end do
      end do
      !$omp end target data
    end select
  end subroutine
end module

program shapes
  use kernels
  use omp_lib
  implicit none
  character(18), parameter :: names(3) = [character(18) :: 'automatic_array', 'short_outer_loop', 'no_data_region']
  integer, parameter :: passes = 4
  character(20) :: word
  real(8), allocatable :: a(:), b(:)
  real(8) :: times(2), sums(2)
  integer :: n = 2**22, pair, form, pass, i
  logical :: wrong = .false., differs
  if (command_argument_count() > 0) then
    call get_command_argument(1, word); read (word, *) n
  end if
  a = [(mod(i, 13), i = 1, n)]
  allocate (b(n))
  do pair = 1, size(names)
    do form = 1, 2
      b = 0
      !$omp target data map(to: a) map(b) if(pair /= 3)
      do pass = 0, passes
        if (pass == 1) times(form) = omp_get_wtime()
        call run(2 * pair - 2 + form, n, 128, 40, a, b)
      end do
      times(form) = (omp_get_wtime() - times(form)) * 1d6 / passes
      !$omp end target data
      sums(form) = sum(b)
    end do
    differs = .not. abs(sums(1) - sums(2)) <= 1d-9 * abs(sums(2))
    wrong = wrong .or. differs
    print '(a18, 2f11.1, f8.2, 1x, a)', names(pair), times, times(1) / times(2), trim(merge('WRONG', '     ', differs))
  end do
  if (wrong) stop 1
end program
