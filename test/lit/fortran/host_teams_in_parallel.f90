! Loops that run on the host cover each iteration once, also inside a parallel region.
! REQUIRES: flang, gpu
! BUILD: %fc %s -o %t
! RUN: %run
program host_teams_in_parallel
  implicit none
  integer :: visits(50, 0:5), counts(0:5) = [0, 1, 2, 3, 7, 50], block, teams, cell
  logical :: is_offloaded = .false.

  do teams = 1, 3
    visits = 0
    !$omp parallel do num_threads(2) if(teams /= 2)
    do block = 0, 5
      call visit(visits(:, block), counts(block), teams)
    end do
    do block = 0, 5
      if (any(visits(:counts(block), block) /= 1) .or. sum(visits(:, block)) /= counts(block)) error stop 1
    end do
  end do

  visits = 0
  !$omp target teams if(target: is_offloaded)
  !$omp loop bind(teams)
  do block = 0, 5
    !$omp loop bind(parallel)
    do cell = 1, 50
      visits(cell, block) = visits(cell, block) + 1
    end do
  end do
  !$omp end target teams
  !$omp target teams distribute if(target: is_offloaded) num_teams(2) thread_limit(2)
  do block = 0, 5
    call visit_column(visits(:, block))
  end do
  if (any(visits /= 2)) error stop 2
contains
  subroutine visit_column(cells)
    integer :: cells(50), i
    !$omp loop bind(parallel)
    do i = 1, 50
      cells(i) = cells(i) + 1
    end do
  end subroutine

  subroutine visit(cells, count, teams)
    integer :: cells(50), count, teams, i
    !$omp target teams distribute parallel do if(target: count < 0) num_teams(teams)
    do i = 1, count
      cells(i) = cells(i) + 1
    end do
  end subroutine
end program
