// OpenMP: 5.0
#include <omp.h>

struct type1 { int f1; };

int main(void) {
  int x = 1, y;
  struct type1 s;
  s.f1 = 4;
  #pragma omp target uses_allocators(omp_large_cap_mem_alloc)
  #pragma omp parallel master taskloop firstprivate(s, x) allocate(omp_large_cap_mem_alloc: x)
  for (int i = 1; i < 2; i++) {
    y = s.f1;
    x = 1;
  }
}
