#include <math.h>

int main(int count, char **words) {
  double x = count;
#pragma omp target map(tofrom: x)
#pragma acc parallel num_gangs(1) copy(x)
  x = cos(x);
  return x > 2 && words;
}
