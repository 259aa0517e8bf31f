! A module's `declare reduction` works for any plain type, in its own file and through `use`.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -cpp -DMODULES -c %s -o %t.o && %fc -cpp %s %t.o -o %t
! RUN: %run
! RUN: env OMP_TARGET_OFFLOAD=disabled %run
#ifdef MODULES
module reductions
  implicit none
  private
  public :: pair, peak, highest, operator(+), operator(.both.), sum_pairs
  type pair
    integer :: parts(2) = 0
  contains
    procedure :: total
  end type
  type peak
    real(8) :: value
    integer :: place(2)
  end type
  interface operator(+)
    module procedure add
  end interface
  interface operator(.both.)
    module procedure add
  end interface
  !$omp declare reduction(+: pair: omp_out = omp_out + omp_in)
  !$omp declare reduction(.both.: pair: omp_out = omp_out .both. omp_in) initializer(clear(omp_priv))
  !$omp declare reduction(highest: peak: keep_higher(omp_out, omp_in)) initializer(omp_priv = omp_orig)
contains
  pure type(pair) function add(left, right)
    !$omp declare target
    type(pair), intent(in) :: left, right
    add%parts = left%parts + right%parts
  end function

  integer function total(self)
    class(pair) :: self
    total = sum(self%parts)
  end function

  subroutine clear(value)
    type(pair), intent(out) :: value
    value%parts = 0
  end subroutine

  subroutine keep_higher(best, other)
    type(peak) :: best, other
    if (other%value > best%value) best = other
  end subroutine

  type(pair) function sum_pairs(count) result(sums)
    integer :: count, i
    !$omp target teams loop reduction(+: sums)
    do i = 1, count
      sums = sums + pair([1, i])
    end do
  end function
end module

module numbers
  !$omp declare reduction(more: integer, real(8): omp_out = omp_out + omp_in)
end module

module facade
  use reductions, only: pair, peak, highest, operator(+), operator(.both.), sum_pairs
  use numbers, only: more
end module
#else
program declared_reductions
  use facade
  implicit none
  type(pair) :: sums
  type(peak) :: best
  integer :: count, plain, i, j
  real(8) :: weight
  sums = sum_pairs(100)
  if (any(sums%parts /= [100, 5050])) error stop 1

  best = peak(-1, 0)
  plain = 0
  !$omp target teams distribute parallel do simd collapse(2) reduction(+: plain, sums) reduction(highest: best)
  do j = 1, 20
    do i = 1, 30
      plain = plain + 1
      sums = sums + pair([1, 2])
      if (100 - abs(i - 7) - abs(j - 9) > best%value) best = peak(100 - abs(i - 7) - abs(j - 9), [i, j])
    end do
  end do
  if (any(sums%parts /= [700, 6250]) .or. plain /= 600 .or. any(best%place /= [7, 9])) error stop 2

  count = 5
  weight = 0.5
  !$omp target map(count, weight, sums)
  !$omp teams distribute reduction(more: count, weight) reduction(.both.: sums) num_teams(3)
  do j = 1, 4
    !$omp parallel default(none) reduction(more: count) shared(weight, sums)
    !$omp do reduction(more: weight) reduction(.both.: sums)
    do i = 1, 10
      count = count + 1
      weight = weight + 2
      sums = sums .both. pair([1, 0])
    end do
    !$omp end parallel
  end do
  !$omp end target
  if (count /= 45 .or. weight /= 80.5 .or. sums%total() /= 6990) error stop 3
end program
#endif
