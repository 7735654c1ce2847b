// OpenMP: 5.0

struct type1 { int f1; };
#pragma omp declare mapper(mapper1: struct type1 r) map(r.f1)

int main(void) {
  struct type1 s;
  #pragma omp target map(mapper(mapper1), to: s)
  {
  }
}
