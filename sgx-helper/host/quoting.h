// Turns the enclave's report into a quote that anyone can check: through Intel's DCAP libraries (dcap.c), or
// not at all (no_quoting.c). The host cannot forge either, so none of this needs to be trusted.
#pragma once

#include "backend.h"

// Emits the target for which the enclave must make its report.
Status quoting_target(const Host *host);
// Emits the seven parts of the collateral, and the quote.
Status quoting_quote(const Host *host, const uint8_t report[REPORT_BYTES]);
