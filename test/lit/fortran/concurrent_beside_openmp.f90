! OpenMP's clauses and the like specifiers of `do concurrent` take turns on the same variables and types.
! REQUIRES: flang, gpu
! BUILD: %fc -fdo-concurrent-to-openmp=device %s -o %t
! BUILD: %fc %s -o %t.serial
! BUILD: %fc -fsyntax-only %s
! RUN: %run
! RUN: %t.serial
program concurrent_beside_openmp
  use, intrinsic :: ieee_arithmetic, only: ieee_is_finite
  implicit none
  integer, parameter :: n = 500
  real(8) :: values(n), total, pair(2), scratch, offset
  integer :: i, bits
  logical :: all_positive
  values = 1
  total = 0
  pair = 0
  offset = 2
  bits = 0
  all_positive = .true.

  !$omp target teams distribute parallel do private(scratch) firstprivate(offset) &
  !$omp& reduction(+: total, pair) reduction(ior: bits) reduction(.and.: all_positive)
  do i = 1, n
    scratch = values(i) + offset
    total = total + scratch
    pair(1) = pair(1) + 1
    bits = ior(bits, 1)
    all_positive = all_positive .and. scratch > 0
  end do
  do concurrent (i = 1:n) local(scratch) local_init(offset) &
      reduce(+: total, pair) reduce(ior: bits) reduce(.and.: all_positive)
    scratch = 2 * values(i) + offset
    total = total + scratch
    pair(2) = pair(2) + 2
    bits = ior(bits, 2)
    all_positive = all_positive .and. scratch > 0
  end do
  !$omp parallel do private(scratch) firstprivate(offset) reduction(+: total)
  do i = 1, n
    scratch = 3 * values(i) + offset
    total = total + scratch
  end do
  do concurrent (i = 1:n) local(scratch) reduce(+: total)
    scratch = 6 * values(i)
    total = total + scratch
  end do

  if (total /= (3 + 4 + 5 + 6) * n .or. .not. ieee_is_finite(total)) error stop 1
  if (any(pair /= [n, 2 * n])) error stop 2
  if (bits /= 3 .or. .not. all_positive) error stop 3
end program
