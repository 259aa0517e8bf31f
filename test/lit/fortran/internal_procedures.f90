! Kernels call internal procedures that use their host's variables, and procedures that only a clause names.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc %s -o %t
! RUN: %run
module smoothing
  implicit none
  type :: extreme
    integer :: value = 0, place = 0
  end type
  !$omp declare reduction(greatest: extreme: omp_out = greater(omp_out, omp_in)) initializer(omp_priv = extreme(0, 0))
contains
  pure type(extreme) function greater(one, other)
    type(extreme), intent(in) :: one, other
    greater = merge(one, other, one%value >= other%value)
  end function

  function search() result(best)
    type(extreme) :: best
    integer :: i
    !$omp target teams distribute parallel do reduction(greatest: best)
    do i = 1, 300
      best = greater(best, extreme(1000 - abs(i - 120), i))
    end do
  end function

  subroutine smooth(n, old, new, weight, shift)
    integer, intent(in) :: n, old(0:), weight
    integer, intent(out) :: new(n)
    integer, intent(in), optional :: shift
    integer, allocatable :: table(:)
    integer :: i
    allocate (table(2:3), source=[100, 200])
    !$omp target teams distribute parallel do map(from: new)
    do i = 1, n
      call update(i)
    end do
    call again()
  contains
    subroutine update(at)
      integer, intent(in) :: at
      new(at) = weight*neighbours(at) + table(3)
      if (present(shift)) new(at) = new(at) + shift
    end subroutine

    integer function neighbours(at)
      integer, intent(in) :: at
      neighbours = old(at - 1) + old(at + 1)
    end function

    subroutine again()
      !$omp target
      new(1) = -neighbours(1)
      !$omp end target
    end subroutine
  end subroutine
end module

program internal_procedures
  use smoothing
  implicit none
  type(extreme) :: best
  integer :: new(50), i
  call smooth(50, [(i, i=0, 51)], new, 3)
  if (any(new /= [-2, (6*i + 200, i=2, 50)])) error stop 'host association'
  call smooth(50, [(i, i=0, 51)], new, 3, 1)
  if (any(new /= [-2, (6*i + 201, i=2, 50)])) error stop 'an optional argument of the host'

  best = search()
  if (best%value /= 1000 .or. best%place /= 120) error stop 'a combiner that calls a procedure'
end program
