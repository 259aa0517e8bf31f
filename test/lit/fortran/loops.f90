! Loops and reductions in each shape of kernel.
! REQUIRES: gpu, flang
! RUN: %run 2>&1 | %check
program loops
  use omp_lib
  implicit none
  integer, parameter :: n = 100003
  integer :: hits(n), i, j, largest, teams
  integer(8) :: total
  real(8) :: rows(300), row

  hits = 0
  !$omp target teams distribute parallel do map(hits)
  do i = 1, n
    hits(i) = hits(i) + 1
  end do
  !$omp target teams distribute map(hits)
  do i = 1, n
    hits(i) = hits(i) + 10
  end do
  !$omp target parallel do map(hits)
  do i = n, 1, -1
    hits(i) = hits(i) + 100
  end do
  !$omp target map(hits)
  do i = 1, n
    hits(i) = hits(i) + 1000
  end do
  !$omp end target
  ! CHECK: each once: 1111 1111
  print '(a, 2(1x, i0))', 'each once:', minval(hits), maxval(hits)

  total = 5
  largest = 0
  !$omp target teams distribute parallel do reduction(+: total) reduction(max: largest)
  do i = 1, n
    total = total + i
    largest = max(largest, mod(i, 977))
  end do
  ! CHECK-NEXT: combined: 5000350011 976
  print '(a, 2(1x, i0))', 'combined:', total, largest

  total = 0
  !$omp target teams distribute reduction(+: total)
  do i = 1, n
    total = total + i
  end do
  ! CHECK-NEXT: teams: 5000350006
  print '(a, 1x, i0)', 'teams:', total

  total = 0
  !$omp target parallel do reduction(+: total) map(total)
  do i = 1, n
    total = total + i
  end do
  ! CHECK-NEXT: one team: 5000350006
  print '(a, 1x, i0)', 'one team:', total

  !$omp target teams distribute private(row) map(from: rows)
  do i = 1, 300
    row = 0
    !$omp parallel do reduction(+: row)
    do j = 1, 1000
      row = row + i
    end do
    rows(i) = row
  end do
  ! CHECK-NEXT: rows: 1000. 300000.
  print '(a, 2(1x, f0.0))', 'rows:', rows(1), rows(300)

  !$omp target teams num_teams(7) map(from: teams)
  if (omp_get_team_num() == 6) teams = omp_get_num_teams()
  !$omp end target teams
  ! CHECK-NEXT: teams: 7
  print '(a, 1x, i0)', 'teams:', teams
end program
