// OpenMP: 5.0

struct type1 { int f1; };

static void work1(type1 &q) {
  #pragma omp target enter data map(to: q)
}

int main(void) {
  type1 s;
  work1(s);
  #pragma omp target exit data map(release: s)
}
