! OpenMP: 5.0
module shared
  implicit none
  type type1
    integer :: f1
  end type
end module

program main
  use omp_lib, only: omp_large_cap_mem_alloc
  use shared
  implicit none
  type(type1) :: s
  integer :: x, i, y
  x = 1
  s%f1 = 4
  !$omp target uses_allocators(omp_large_cap_mem_alloc)
    !$omp parallel master taskloop firstprivate(x) allocate(omp_large_cap_mem_alloc: x)
    do i = 1, 1
      y = s%f1
      x = 1
    end do
  !$omp end target
end program
