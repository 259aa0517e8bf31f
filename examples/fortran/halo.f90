! Diffusion in a ring of columns that is shared among MPI ranks. The blocks stay on the devices, and only their outer
! columns travel. The checksum is the same for any number of ranks that divides the columns.
!
!   ferry-fortran --mpi -O2 halo.f90 -o halo && FERRY_BIND=rank mpirun -n 4 ./halo
program halo
  use mpi
  use, intrinsic :: iso_fortran_env, only: int64
  implicit none
  integer, parameter :: rows = 64, all_columns = 48, steps = 20
  integer(int64), allocatable :: heat(:, :), next(:, :)
  integer(int64) :: checksum
  integer :: rank, ranks, columns, first, step, i, j, error

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  if (mod(all_columns, ranks) /= 0) error stop 'halo: the number of ranks must divide 48'
  columns = all_columns / ranks
  first = rank * columns
  allocate (heat(0:rows + 1, 0:columns + 1), next(rows, columns))
  heat = 0
  do j = 1, columns
    heat(1:rows, j) = [(1000 * mod(i * (first + j), 97), i = 1, rows)]
  end do

  checksum = 0
  !$omp target data map(to: heat) map(alloc: next)
  do step = 1, steps
    call pass_column(1, columns + 1, -1)
    call pass_column(columns, 0, 1)
    !$omp target teams distribute parallel do collapse(2)
    do j = 1, columns
      do i = 1, rows
        next(i, j) = (4 * heat(i, j) + heat(i - 1, j) + heat(i + 1, j) + heat(i, j - 1) + heat(i, j + 1)) / 8
      end do
    end do
    !$omp target teams distribute parallel do collapse(2)
    do j = 1, columns
      do i = 1, rows
        heat(i, j) = next(i, j)
      end do
    end do
  end do
  !$omp target teams distribute parallel do collapse(2) reduction(+: checksum)
  do j = 1, columns
    do i = 1, rows
      checksum = checksum + heat(i, j) * (i + first + j)
    end do
  end do
  !$omp end target data

  call MPI_Allreduce(MPI_IN_PLACE, checksum, 1, MPI_INTEGER8, MPI_SUM, MPI_COMM_WORLD, error)
  if (rank == 0) print '(a, i0)', 'checksum ', checksum
  call MPI_Finalize(error)
contains
  ! Sends a column to the neighbour in that direction, and takes the other neighbour's.
  subroutine pass_column(sent, received, direction)
    integer, intent(in) :: sent, received, direction
    !$omp target update from(heat(1:rows, sent))
    call MPI_Sendrecv(heat(1, sent), rows, MPI_INTEGER8, modulo(rank + direction, ranks), 0, &
                      heat(1, received), rows, MPI_INTEGER8, modulo(rank - direction, ranks), 0, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    !$omp target update to(heat(1:rows, received))
  end subroutine
end program
