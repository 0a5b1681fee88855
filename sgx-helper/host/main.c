#include <sys/resource.h>
#include <unistd.h>

#include "session.h"

int main(int argc, char **argv) {
  if (argc > 1) {
    fprintf(stderr, "%s takes no arguments: Kith talks to it on standard input and output.\n", argv[0]);
    return 2;
  }
  // In software mode a core dump would hold the master secret.
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  // Intel's libraries may log to standard output, which would garble the frames.
  FILE *frames = fdopen(dup(STDOUT_FILENO), "w");
  if (!frames || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) return 1;
  return session_run(stdin, frames) ? 0 : 1;
}
