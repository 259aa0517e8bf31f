! Smooths the patches of a mesh. Its derived types have allocatable and pointer components, and there is not one
! map clause: under unified shared memory, kernels use the host's own objects.
!
!   ferry-fortran -O2 patches.f90 -o patches && ./patches
module meshes
  implicit none
  !$omp requires unified_shared_memory

  type :: material
    real(8) :: weight
  end type

  type :: patch
    real(8), allocatable :: old(:), new(:)
    type(material), pointer :: filling
  end type

  type :: mesh
    type(patch), allocatable :: patches(:)
  end type

contains

  subroutine smooth(grid)
    type(mesh), intent(inout) :: grid
    integer :: p, i

    !$omp target teams distribute
    do p = 1, size(grid%patches)
      !$omp parallel do
      do i = 2, size(grid%patches(p)%old) - 1
        grid%patches(p)%new(i) = grid%patches(p)%filling%weight * (grid%patches(p)%old(i - 1) + grid%patches(p)%old(i + 1))
      end do
    end do
  end subroutine

end module

program patches
  use meshes
  implicit none
  type(mesh) :: grid
  type(material), target :: materials(2) = [material(0.5d0), material(0.25d0)]
  integer :: p, i, points, wrong

  allocate (grid%patches(8))
  do p = 1, size(grid%patches)
    points = 10 * 3**p
    grid%patches(p)%old = [(real(i, 8), i=1, points)]
    allocate (grid%patches(p)%new(points), source=0d0)
    grid%patches(p)%filling => materials(1 + mod(p, 2))
  end do

  call smooth(grid)

  wrong = 0
  do p = 1, size(grid%patches)
    associate (part => grid%patches(p))
      points = size(part%old)
      wrong = wrong + count(part%new(2:points - 1) /= 2 * part%filling%weight * part%old(2:points - 1))
    end associate
  end do
  if (wrong /= 0) error stop 'WRONG'
  print '(i0, a)', size(grid%patches), ' patches: correct'
end program
