! A loop with a schedule runs each iteration once and leaves its last values, also on the host.
! REQUIRES: flang, gpu
! RUN: %run
! RUN: env OMP_TARGET_OFFLOAD=disabled OMP_NUM_THREADS=3 KMP_TEAMS_THREAD_LIMIT=9 %run
program host_schedules
  implicit none
  integer :: total, last, place, round, i
  total = 0
  !$omp target teams distribute parallel do num_teams(3) dist_schedule(static) reduction(+: total)
  do i = 1, 55
    total = total + i
  end do
  !$omp target teams distribute parallel do dist_schedule(static, 16) schedule(static, 1) reduction(+: total)
  do i = 1, 55
    total = total + i
  end do
  !$omp target teams distribute parallel do simd num_teams(3) schedule(dynamic, 3) reduction(+: total)
  do i = 1, 55
    total = total + i
  end do
  if (total /= 3 * 1540) error stop 1

  place = 1
  !$omp target parallel do simd schedule(dynamic, 3) linear(place: 2) map(place)
  do i = 1, 55
    place = place + 2
  end do
  if (place /= 111) error stop 2

  do round = 1, 50
    last = 0
    !$omp target parallel do schedule(nonmonotonic: dynamic) lastprivate(last)
    do i = 1, 55
      last = i
    end do
    total = 0
    !$omp target teams distribute parallel do num_teams(3) reduction(+: total)
    do i = 1, 55
      total = total + i
    end do
    if (last /= 55 .or. total /= 1540) error stop 3
  end do
end program
