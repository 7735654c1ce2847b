
int main(int argc, char **argv) {
  if (argc != 3) return 2;
  // The device starts here, so that no case's time limit has to allow for that.
  #pragma $SENTINEL $KERNEL $COPYargc)
  argc++;
  for (int k = atoi(argv[1]); k <= atoi(argv[2]); k++) {
    printf("CASE %d\n", k);
    fflush(stdout);
    cases[k]();
  }
  return 0;
}
