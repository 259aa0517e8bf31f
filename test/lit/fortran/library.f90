! The intrinsics give on the GPU what flang's library gives on the host.
! REQUIRES: flang, gpu
! RUN: %run
module computing
  use, intrinsic :: ieee_arithmetic
  implicit none
  type :: pair
    integer :: first
    real :: second
  end type
contains
  subroutine keep(results, used, values)
    !$omp declare target
    real(8) :: results(:), values(:)
    integer :: used
    results(used + 1:used + size(values)) = values
    used = used + size(values)
  end subroutine

  subroutine double(values, n)
    !$omp declare target
    integer :: n
    real(8) :: values(n)
    values = 2 * values
  end subroutine

  function upper_bounds(values)
    !$omp declare target
    real(8) :: values(0:, -7:)
    integer :: upper_bounds(2)
    upper_bounds = ubound(values)
  end function

  complex(8) function rotated(z)
    !$omp declare target
    complex(8), value :: z
    rotated = z * (0, 1)
  end function

  subroutine compute(r, used, n)
    !$omp declare target
    real(8) :: r(:), a(n, 4), v(4)
    integer :: used, n, i, status, whole(n, 4)
    real(8), allocatable :: grown(:), moved(:)
    real(8), pointer :: p(:)
    complex(8) :: z, values(20)
    complex :: w
    character(8) :: text
    type(pair) :: pairs(n)

    used = 0
    a = reshape([(real(mod(7 * i, 11), 8), i = 1, 4 * n)], [n, 4])
    whole = int(a)
    v = [1, -2, 3, 5]
    call keep(r, used, [matmul(a, v), matmul(transpose(a), a(:, 1)), norm2(a), norm2(a, 1), norm2(v * 1d200) / 1d200])
    call keep(r, used, [cshift(v, n), eoshift(v, -1, 9d0), pack(cshift(a, [1, 2, -1], 2), .true.), sum(eoshift(a, 1, dim=2), 1)])
    call keep(r, used, [real(8) :: maxloc(a), minloc(a, 1), maxloc(whole, back=.true.), minloc(a, mask=a > 3), maxloc(a, 2, back=.true.)])
    call keep(r, used, [real(8) :: findloc(whole, 7), findloc(a, 3d0, 2), findloc(a > 9, .true., back=.true.), count(a > 4, 1)])
    call keep(r, used, [pack(a, a > 5), pack(v, v > 2, v * 2), unpack(v, v < 0, 8d0), sum(spread(v, 1, n), 1), product(v), maxval(a, 2)])
    call keep(r, used, [reshape(v, [2, n], [7d0], [2, 1]), dot_product(v, v)])
    call keep(r, used, [real(8) :: iall(whole + 16), iany(whole), iparity(whole), merge(1, 0, parity(a > 2)), transfer(v(2:3), [0])])
    call keep(r, used, [real(8) :: iall(whole, 1), iany(whole, 2, a > 3), iparity(whole, 2), merge(1, 0, parity(a > 2, 1))])
    call keep(r, used, [real(8) :: upper_bounds(a), upper_bounds(a(:0, :))])

    grown = v
    grown = [grown, a(:, 2)]
    grown(2:) = grown(:size(grown) - 1)
    call move_alloc(grown, moved)
    allocate (grown(0:n), source=3d0)
    allocate (grown(2), stat=status)
    call keep(r, used, [moved, grown, real(lbound(grown), 8), merge(1d0, 0d0, status /= 0)])
    deallocate (grown)
    allocate (p(n))
    p = 4
    call double(a(2, :), 4)
    pairs = [(pair(i, 0), i = 1, n)]
    pairs(2:) = pairs(:n - 1)
    call keep(r, used, [p, a(2, :), merge(1d0, 0d0, associated(p, p)), real(pairs%first, 8)])
    deallocate (p)

    z = cmplx(0.3d0 * n, -0.7d0, 8)
    w = cmplx(z)
    values = [complex(8) :: sqrt(z), sqrt(-z), exp(z), log(z), sin(z), cos(z), tan(z), sinh(z), cosh(z), tanh(z), asin(z), acos(z), &
              atan(z), asinh(z), acosh(z), atanh(z), z**z, z**(-n), 1 / z, rotated(z) + abs(z)]
    call keep(r, used, [values%re, values%im, real(abs(sqrt(w) / exp(w)**n), 8)])
    call keep(r, used, [real(8) :: exponent(v(4)), fraction(v(4)), spacing(v(3)) * 1d15, scale(v(2), n), rrspacing(v(4)), set_exponent(v(4), n)])
    call keep(r, used, merge(1d0, 0d0, [ieee_is_nan(ieee_value(v(1), ieee_quiet_nan)), ieee_is_finite(v(1)), ieee_is_negative(v(2))]))
    call keep(r, used, [ieee_copy_sign(v(1), v(2)), ieee_max(v(1), v(3)), nearest(v(1), 1d0) - 1, modulo(v(2), v(4))])

    text = repeat('ab', n - 1) // 'c'
    call keep(r, used, [real(8) :: len(trim(text)), index(text, 'bc'), scan(adjustr(text), 'c'), verify(text, 'ab'), merge(1, 0, text > 'ab')])
  end subroutine
end module

program library
  use computing
  implicit none
  real(8) :: wanted(400), got(400)
  integer :: count, used, i, n
  n = 3
  call compute(wanted, count, n)
  !$omp target map(from: got, used)
  call compute(got, used, n)
  !$omp end target
  if (used /= count) error stop 'another number of results'
  do i = 1, count
    if (abs(got(i) - wanted(i)) <= 1d-6 * abs(wanted(i))) cycle
    print *, 'result', i, 'is', got(i), 'and not', wanted(i)
    error stop
  end do
end program
