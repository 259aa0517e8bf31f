! A deferred region has the values that its firstprivate scalars had when it was created, also on the host. And
! threads that create tasks at once keep their own dependences.
! REQUIRES: flang, gpu
! RUN: %run
! RUN: env OMP_TARGET_OFFLOAD=disabled %run
program deferred_scalars
  implicit none
  call change_scalars(.true.)
  call change_scalars(.false.)
  call chain_in_threads()
contains
  subroutine change_scalars(is_offloaded)
    logical :: is_offloaded
    integer :: seen(5), round, tens, i, is_open
    integer(1) :: small
    real(8) :: hundreds
    seen = 0
    ! A region whose condition is false runs at once.
    is_open = merge(0, 1, is_offloaded)
    !$omp parallel num_threads(2)
    !$omp single
    !$omp task depend(out: seen) shared(is_open)
    call wait_for(is_open)
    !$omp end task
    do round = 1, 5
      small = int(round, 1)
      tens = 10 * round
      hundreds = 100 * round
      !$omp target teams distribute parallel do nowait depend(inout: seen) firstprivate(round) if(target: is_offloaded)
      do i = 1, 1
        seen(round) = small + tens + int(hundreds)
      end do
    end do
    tens = -1
    !$omp atomic write
    is_open = 1
    !$omp taskwait depend(in: seen)
    if (seen(5) /= 555) error stop 3
    !$omp end single
    !$omp end parallel
    if (any(seen /= [111, 222, 333, 444, 555])) error stop 1
  end subroutine

  subroutine wait_for(flag)
    integer :: flag, value
    do
      !$omp atomic read
      value = flag
      if (value /= 0) exit
    end do
  end subroutine

  subroutine chain_in_threads()
    integer :: counts(4), chain, step
    counts = 0
    !$omp parallel do num_threads(4) private(step)
    do chain = 1, 4
      do step = 1, 2000
        !$omp task depend(inout: counts(chain)) shared(counts)
        if (counts(chain) == step - 1) counts(chain) = step
        !$omp end task
      end do
    end do
    if (any(counts /= 2000)) error stop 2
  end subroutine
end program
