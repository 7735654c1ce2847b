program smoke
  use iso_c_binding, only: c_bool, c_intptr_t, c_size_t
  implicit none
  interface
    function is_lock_free(size, address) bind(c, name='__atomic_is_lock_free')
      import :: c_bool, c_intptr_t, c_size_t
      implicit none
      !$omp declare target
      !$acc routine seq
      integer(c_size_t), value :: size
      integer(c_intptr_t), value :: address
      logical(c_bool) :: is_lock_free
    end function
  end interface
  integer(c_size_t) :: n
  n = command_argument_count()
  !$omp target map(tofrom: n)
  !$acc parallel num_gangs(1) copy(n)
  if (is_lock_free(n, 0_c_intptr_t)) n = 0
  !$omp end target
  !$acc end parallel
  print *, n
end program smoke
