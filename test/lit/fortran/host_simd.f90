! On the host, the iterations of a `simd` loop do not share an array that is reduced or private.
! REQUIRES: flang, gpu
! RUN: %run
program host_simd
  implicit none
  integer :: bins(0:3), results(1000), i
  bins = 0
  call count_up(bins, 1000 + command_argument_count())
  if (sum(bins) /= 1000) error stop 1
  call pick(results, 1000, 4 + command_argument_count())
  if (any(results /= [(i + merge(1, 0, mod(i, 4) == 0), i = 1, 1000)])) error stop 2
contains
  subroutine count_up(bins, n)
    integer :: bins(0:3), n, i
    !$omp simd reduction(+: bins)
    do i = 1, n
      bins(mod(i * 7, 3)) = bins(mod(i * 7, 3)) + 1
    end do
  end subroutine

  subroutine pick(results, n, m)
    integer :: n, m, results(n), work(0:m - 1), i
    !$omp simd private(work)
    do i = 1, n
      work(0) = i
      work(1) = i
      work(2) = i
      work(3) = i
      work(iand(i / 3, 3)) = work(iand(i / 3, 3)) + 1
      results(i) = work(iand(i / 3 + i, 3))
    end do
  end subroutine
end program
