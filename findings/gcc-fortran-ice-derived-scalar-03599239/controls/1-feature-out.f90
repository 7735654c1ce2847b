! OpenMP: 5.0
program main
  use omp_lib, only: omp_large_cap_mem_alloc
  implicit none
  integer :: x, y, i, z
  x = 4
  y = 1
  !$omp target uses_allocators(omp_large_cap_mem_alloc)
    !$omp parallel master taskloop firstprivate(y) allocate(omp_large_cap_mem_alloc: y) &
    !$omp& firstprivate(x)
    do i = 1, 1
      z = x
      y = 1
    end do
  !$omp end target
end program
