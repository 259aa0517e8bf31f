! Kernels in type-bound procedures, however the object and its components are mapped.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -module-dir %t.modules %s -o %t
! RUN: %run
module fields
  implicit none
  type :: field
    character(8) :: name = 'density'
    integer :: count = 4
    real(8) :: fixed(4) = 0
    real(8), allocatable :: values(:), source(:)
  contains
    procedure :: add_implicitly, add_components, add_whole, add_scaled, scale, upload, download
  end type
  type, extends(field) :: scaled_field
    real(8), allocatable :: factor(:)
  contains
    procedure :: scale => own_scale
  end type
contains
  real(8) function scale(self)
    class(field), intent(in) :: self
    scale = 1
  end function

  real(8) function own_scale(self)
    class(scaled_field), intent(in) :: self
    own_scale = self%factor(1)
  end function

  subroutine add_implicitly(self)
    class(field) :: self
    integer :: i
    !$omp target teams loop
    do i = 1, size(self%values)
      self%values(i) = self%values(i) + self%source(i)
    end do
  end subroutine

  subroutine add_components(self)
    class(field) :: self
    integer :: i
    !$omp target teams distribute parallel do map(self%values) map(to: self%source) map(from: self%fixed)
    do i = 1, size(self%values)
      self%values(i) = self%values(i) + self%source(i)
      self%fixed(i) = i
    end do
  end subroutine

  subroutine add_whole(self)
    class(field) :: self
    integer :: i
    !$omp target teams distribute parallel do map(self)
    do i = 1, self%count
      self%values(i) = self%values(i) + self%source(i)
    end do
  end subroutine

  subroutine add_scaled(self)
    class(field) :: self
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, self%count
      self%values(i) = self%values(i) + self%scale()
    end do
  end subroutine

  subroutine add_factor(self)
    class(field) :: self
    select type (self)
    type is (scaled_field)
      !$omp target
      self%values = self%values + self%factor(1)
      !$omp end target
    end select
    !$omp target map(self%values)
    select type (self)
    type is (scaled_field)
      self%values = self%values + self%factor(1)
    end select
    !$omp end target
  end subroutine

  subroutine add_other(self, other)
    class(field) :: self, other
    integer :: i
    !$omp target teams loop map(self%values) map(to: other%source)
    do i = 1, size(self%values)
      self%values(i) = self%values(i) + other%source(i)
    end do
  end subroutine

  subroutine upload(self, whole)
    class(field) :: self
    logical :: whole
    if (whole) then
      !$omp target enter data map(to: self)
    else
      !$omp target enter data map(to: self%values, self%source)
    end if
  end subroutine

  subroutine download(self, whole)
    class(field) :: self
    logical :: whole
    !$omp target update from(self%values)
    if (whole) then
      !$omp target exit data map(release: self)
    else
      !$omp target exit data map(release: self%values, self%source)
    end if
  end subroutine
end module

program class_arguments
  use fields
  implicit none
  type(field) :: plain
  class(field), allocatable :: scaled
  integer :: i

  plain%values = [0, 0, 0, 0]
  plain%source = [1, 2, 3, 4]
  call plain%add_implicitly
  call plain%add_components
  call plain%add_whole
  if (any(plain%values /= 3 * plain%source) .or. any(plain%fixed /= [1, 2, 3, 4])) error stop 1
  if (plain%name /= 'density' .or. plain%count /= 4) error stop 2

  do i = 1, 2
    plain%values = 0
    call plain%upload(whole=i == 1)
    plain%values = -1
    call plain%add_implicitly
    call plain%add_implicitly
    if (any(plain%values /= -1)) error stop 3
    call plain%download(whole=i == 1)
    if (any(plain%values /= 2 * plain%source)) error stop 4
  end do

  allocate (scaled, source=scaled_field(field=plain, factor=[5d0]))
  scaled%values = 0
  call scaled%add_scaled
  call scaled%add_components
  if (any(scaled%values /= 5 + scaled%source)) error stop 5

  scaled%values = 0
  call scaled%upload(whole=.true.)
  call scaled%add_scaled
  call scaled%download(whole=.true.)
  if (any(scaled%values /= 5)) error stop 6
  call add_factor(scaled)
  if (any(scaled%values /= 15)) error stop 7
  call add_other(scaled, plain)
  if (any(scaled%values /= 15 + plain%source)) error stop 8
end program
