! A `do concurrent` copies the target of a pointer in an element that all its iterations use.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -fdo-concurrent-to-openmp=device %s -o %t
! RUN: %run
! RUN: env OMP_TARGET_OFFLOAD=disabled %run
program concurrent_pointers
  implicit none
  type field
    real, pointer :: values(:) => null()
    real :: scale = 2
  end type
  type patch
    type(field) :: fields(0:2)
  end type
  type(patch), allocatable :: patches(:), none(:)
  real, target :: store(8, 0:2)
  real :: total
  integer :: i, m
  allocate(patches(3:4))
  store = 1
  do m = 0, 1
    patches(4)%fields(m)%values(-1:) => store(:, m)
  end do

  do m = 0, 1
    do concurrent (i = -1:6)
      patches(4)%fields(m)%values(i) = patches(4)%fields(m)%values(i) * patches(4)%fields(m)%scale + m
    end do
  end do
  if (any(store(:, 0) /= 2) .or. any(store(:, 1) /= 3)) error stop 1

  call add(patches(4)%fields, 1, 2)
  call add(patches(4)%fields, 2, 2)
  if (any(store(:, 0) /= 2) .or. any(store(:, 1) /= 10)) error stop 2

  ! The loop reaches none of these pointers but the first.
  total = 0
  m = 1000000
  do concurrent (i = -1:6) reduce(+: total)
    total = total + patches(4)%fields(0)%values(i)
    if (m < 3) total = total + patches(m)%fields(m - 1)%values(i) + none(1)%fields(1)%values(i)
    if (associated(patches(4)%fields(2)%values)) total = total + patches(4)%fields(2)%values(i)
  end do
  if (total /= 16) error stop 3

  !$omp target data map(store)
  call add(patches(4)%fields, 1, 1)
  if (.not. is_on_host() .and. any(store(:, 0) /= 2)) error stop 4
  !$omp end target data
  if (any(store(:, 0) /= 4)) error stop 5
contains
  subroutine add(fields, from, to, unused)
    type(field) :: fields(:)
    integer :: from, to, i
    type(field), optional :: unused(:)
    do concurrent (i = -1:6)
      fields(to)%values(i) = fields(to)%values(i) + fields(from)%values(i)
      if (present(unused)) unused(to)%values(i) = 0
    end do
  end subroutine

  logical function is_on_host()
    use omp_lib
    is_on_host = omp_get_num_devices() == 0
  end function
end program
