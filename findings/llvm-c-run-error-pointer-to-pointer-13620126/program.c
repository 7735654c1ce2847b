// OpenMP: 5.0
#include <stdlib.h>

int main(void) {
  int *a[2];
  a[0] = malloc(sizeof *a[0]);
  #pragma omp target map(tofrom: a[0][0:1]) map(to: a)
  {
  }
}
