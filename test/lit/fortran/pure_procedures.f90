! A `do concurrent` calls other files' pure procedures, which have no directive and may use globals.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -cpp -DFORMULAS -fdo-concurrent-to-openmp=device -c %s -o %t.formulas.o
! BUILD: %fc -cpp -DLAYER -fdo-concurrent-to-openmp=device -c %s -o %t.layer.o
! BUILD: %fc -cpp -fdo-concurrent-to-openmp=device %s %t.formulas.o %t.layer.o -o %t
! RUN: %run
! RUN: env OMP_TARGET_OFFLOAD=disabled %run
#if defined(FORMULAS)
module formulas
  implicit none
  type pair
    real :: first, second
  end type
  real, parameter :: weights(2) = [2, 3]
  real, private :: setting = 1
  real, allocatable :: table(:)
  character(3) :: label = 'odd'
  real :: whole(4), half(2)
  equivalence (whole(3), half(1))
  type(pair) :: origin
  real :: shifts(0:1)
  common /offsets/ shifts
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

  subroutine set_up(value)
    real :: value
    setting = value
  end subroutine

  pure real function scaled(x)
    real, intent(in) :: x
    scaled = x * setting
  end function

  pure type(pair) function look_up(i)
    integer, intent(in) :: i
    look_up = pair(scaled(table(i)), origin%second + half(2) - len_trim(label))
  end function

  pure function shifted(x) result(both)
    real, intent(in) :: x
    real :: both(2)
    both = x + shifts
  end function

  ! The GPU could not run this one.
  pure integer function parse(text)
    character(*), intent(in) :: text
    read (text, *) parse
  end function
end module
#elif defined(LAYER)
module layer
  use formulas, only: pair, look_up, shifted
  implicit none
  real :: extra
contains
  pure subroutine gather(i, total)
    integer, intent(in) :: i
    real, intent(out) :: total
    type(pair) :: found
    found = look_up(i)
    total = found%first + found%second + sum(shifted(extra))
  end subroutine
end module
#else
program pure_procedures
  use formulas
  use layer
  implicit none
  real :: values(8)
  integer :: i
  do concurrent (i = 1:8)
    values(i) = (.twice. real(i)) + weigh(1.0, 2) + scaled(1.0)
  end do
  if (any(values /= [(2 * i + 4, i = 1, 8)]) .or. parse('12') /= 12) error stop 1

  call set_up(10.0)
  table = [(i, i = 1, 8)]
  origin = pair(0, 100)
  shifts = [1000, 2000]
  extra = 0.5
  whole = 3
  do concurrent (i = 1:8)
    call gather(i, values(i))
  end do
  if (any(values /= [(10 * i + 3101, i = 1, 8)]) .or. scaled(2.0) /= 20) error stop 2
end program
#endif
