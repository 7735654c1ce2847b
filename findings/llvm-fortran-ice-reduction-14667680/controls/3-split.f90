! OpenMP: 5.0
program main
  implicit none
  integer(2) :: x
  integer :: i
  !$omp declare reduction(my_plus: integer(2): omp_out = omp_out + omp_in) initializer(omp_priv = 0)
  x = 6
  !$omp target map(tofrom: x)
    !$omp simd reduction(my_plus: x)
    do i = 1, 1
    end do
  !$omp end target
end program
