// The software and simulation modes, in which no processor vouches for anything.
#include "quoting.h"

Status quoting_target(const Host *host) {
  (void)host;
  return STATUS_NO_QUOTE;
}

Status quoting_quote(const Host *host, const uint8_t report[REPORT_BYTES]) {
  (void)host, (void)report;
  return STATUS_NO_QUOTE;
}
