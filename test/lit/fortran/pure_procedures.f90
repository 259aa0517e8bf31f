! A `do concurrent` calls another file's pure procedures, which have no directive.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -cpp -DMODULES -fdo-concurrent-to-openmp=device -c %s -o %t.o
! BUILD: %fc -cpp -fdo-concurrent-to-openmp=device %s %t.o -o %t
! RUN: %run
#ifdef MODULES
module formulas
  implicit none
  real, parameter :: weights(2) = [2, 3]
  real :: setting = 1
  interface operator(.twice.)
    module procedure twice
  end interface
contains
  elemental real function twice(x)
    real, intent(in) :: x
    twice = weigh(x, 1)
  end function

  pure real function weigh(x, which)
    real, intent(in) :: x
    integer, intent(in) :: which
    weigh = x * weights(which)
  end function

  ! No kernel calls the rest, which the GPU could not run.
  pure real function scaled(x)
    real, intent(in) :: x
    scaled = x * setting
  end function

  pure integer function parse(text)
    character(*), intent(in) :: text
    read (text, *) parse
  end function
end module
#else
program pure_procedures
  use formulas
  implicit none
  real :: values(8)
  integer :: i
  do concurrent (i = 1:8)
    values(i) = (.twice. real(i)) + weigh(1.0, 2)
  end do
  if (any(values /= [(2 * i + 3, i = 1, 8)]) .or. parse('12') /= 12 .or. scaled(2.0) /= 2) error stop 1
end program
#endif
