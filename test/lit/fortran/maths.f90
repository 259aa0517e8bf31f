! Mathematical intrinsics on the GPU agree with the host's.
! REQUIRES: gpu, flang
! RUN: %run 2>&1 | %check
module formulas
  implicit none
contains
  subroutine evaluate(x, n, y)
    !$omp declare target
    real(8), intent(in) :: x
    integer, intent(in) :: n
    real(8), intent(out) :: y(12)
    y(1) = sin(x) + cos(x) + tan(x)
    y(2) = asin(x) + acos(x)*atan(x) + atan2(x, 2*x + 1)
    y(3) = sinh(x) + cosh(x)*tanh(x)
    y(4) = asinh(x) + acosh(1 + x) + atanh(x)
    y(5) = exp(x) + log(x) + log10(x)
    y(6) = x**x + x**n + x**(-n) + sqrt(x)
    y(7) = erf(x) + 2*erfc(x) + gamma(x) + log_gamma(x)
    y(8) = hypot(x, 2d0) + bessel_j0(x)
    y(9) = mod(-7*x, 2d0) + 3*modulo(-7*x, 2d0)
    y(10) = nint(10*x + 0.6d0) + floor(-x) + 2**n
    y(11) = sin(real(x)) + real(x)**n + exp(real(x))
    y(12) = sum(y(1:n)) + maxval(y(1:n))
  end subroutine
end module

program maths
  use formulas
  implicit none
  real(8) :: x, on_device(12), on_host(12)
  integer :: n

  x = 0.7d0
  n = 3 + command_argument_count()
  !$omp target map(from: on_device)
  call evaluate(x, n, on_device)
  !$omp end target
  call evaluate(x, n, on_host)
  ! CHECK: differing: 0
  print '(a, i0)', 'differing: ', count(.not. abs(on_device/on_host - 1) < 1d-6)
end program
