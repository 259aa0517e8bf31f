! Components are mapped by name, and kernels use the rest of their variables too.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -module-dir %t.modules -fdo-concurrent-to-openmp=device %s -o %t
! RUN: %run
module grids
  implicit none
  type :: tile
    real(8) :: spacing = 0
    real(8), allocatable :: density(:)
    integer :: count = 0
    real(8), allocatable :: energy(:)
    real(8), pointer :: view(:) => null()
  end type
  type :: chunk
    character(4) :: name = 'main'
    type(tile), allocatable :: tiles(:)
    type(tile), pointer :: first => null()
  end type
  type :: patch
    real(8), pointer :: values(:) => null()
  end type
  !$omp declare mapper(patch :: own) map(own, own%values)
contains
  subroutine create(one)
    class(tile), intent(out) :: one
    one%spacing = 2
    one%count = 4
    one%density = [1, 2, 3, 4]
    allocate (one%energy(4), one%view(4), source=0d0)
  end subroutine

  subroutine advance(one)
    class(tile) :: one
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, one%count
      one%energy(i) = one%energy(i) + one%spacing * one%density(i)
    end do
  end subroutine

  subroutine separate_directives
    type(tile) :: one
    integer :: i
    call create(one)
    !$omp target enter data map(to: one%density)
    !$omp target enter data map(to: one%energy, one%view)
    one%density = -1
    call advance(one)
    one%spacing = 10
    call advance(one)
    !$omp target teams loop map(present, alloc: one%energy, one%view)
    do i = 1, 4
      one%view(i) = one%energy(i) + 1
    end do
    if (any(one%energy /= 0)) error stop 1
    !$omp target update from(present: one%view)
    !$omp target exit data map(from: one%energy) map(delete: one%density, one%view)
    if (any(one%energy /= [12, 24, 36, 48]) .or. any(one%view /= one%energy + 1)) error stop 2
    call advance(one)
    if (any(one%energy /= [2, 14, 26, 38])) error stop 3
  end subroutine

  subroutine upload(values)
    real(8), allocatable :: values(:)
    !$omp target enter data map(to: values)
  end subroutine

  subroutine mapped_by_helper
    type(tile) :: one
    integer :: i
    call create(one)
    call upload(one%density)
    call upload(one%energy)
    call advance(one)
    !$omp target teams distribute parallel do defaultmap(none) map(one%energy) private(i)
    do i = 1, 4
      one%energy(i) = one%energy(i) + 1
    end do
    !$omp target exit data map(from: one%density, one%energy)
    if (any(one%energy /= [3, 5, 7, 9])) error stop 11
  end subroutine

  subroutine variable_mapped_later
    type(tile) :: one
    call create(one)
    !$omp target enter data map(to: one%density, one%energy)
    !$omp target data map(to: one)
    one%spacing = -1
    call advance(one)
    !$omp end target data
    !$omp target exit data map(from: one%energy) map(release: one%density)
    if (any(one%energy /= [2, 4, 6, 8])) error stop 4
  end subroutine

  subroutine named_on_kernel
    type(tile) :: one
    integer :: i
    call create(one)
    !$omp target teams distribute parallel do map(one%energy)
    do i = 1, one%count
      one%energy(i) = i
    end do
    !$omp target map(one%energy)
    one%energy = one%energy + one%spacing * one%density
    one%count = 5
    !$omp end target
    if (any(one%energy /= [3, 6, 9, 12]) .or. one%count /= 5) error stop 5
    !$omp target map(to: one%energy)
    one%energy = 0
    !$omp end target
    if (any(one%energy == 0)) error stop 6
  end subroutine

  subroutine elements
    type(chunk) :: all
    integer :: i, k
    allocate (all%tiles(2))
    do k = 1, 2
      call create(all%tiles(k))
      !$omp target enter data map(to: all%tiles(k)%density, all%tiles(k)%energy)
    end do
    do k = 1, 2
      !$omp target teams distribute parallel do
      do i = 1, 4
        all%tiles(k)%energy(i) = k * all%tiles(k)%density(i)
      end do
      do concurrent (i = 1:4)
        all%tiles(k)%energy(i) = all%tiles(k)%energy(i) + all%tiles(k)%spacing
      end do
    end do
    do k = 1, 2
      if (any(all%tiles(k)%energy /= 0)) error stop 7
      !$omp target exit data map(from: all%tiles(k)%density, all%tiles(k)%energy)
      if (any(all%tiles(k)%energy /= k * [1, 2, 3, 4] + 2)) error stop 8
    end do
  end subroutine

  subroutine behind_pointer
    type(chunk) :: all
    allocate (all%first)
    call create(all%first)
    !$omp target enter data map(to: all%first%density, all%first%energy)
    call advance(all%first)
    !$omp target exit data map(from: all%first%density, all%first%energy)
    if (any(all%first%energy /= [2, 4, 6, 8])) error stop 9
  end subroutine

  subroutine update_by_mapper
    type(patch) :: one
    allocate (one%values(3), source=1d0)
    !$omp target data map(to: one)
    !$omp target
    one%values = 2
    !$omp end target
    !$omp target update from(one)
    !$omp end target data
    if (any(one%values /= 2)) error stop 10
  end subroutine
end module

program component_maps
  use grids
  call separate_directives
  call mapped_by_helper
  call variable_mapped_later
  call named_on_kernel
  call elements
  call behind_pointer
  call update_by_mapper
end program
