// Stands in for an SGX processor and Intel's DCAP libraries, so that host/dcap.c can run. Its "quote" is the
// report, signed by nobody. Its collateral is the files 0 to 6 in the folder STAND_IN_COLLATERAL.
#include <sgx_dcap_ql_wrapper.h>
#include <sgx_dcap_quoteverify.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol.h"

enum { TARGET_MARK = 0x51, PARTS = 7, PART_BYTES = 1 << 14 };

Mode __wrap_platform_mode(void) {
  return MODE_HARDWARE;
}

bool __wrap_platform_report(uint8_t *report, const uint8_t *target, const uint8_t *data) {
  sgx_report_t made = {0};
  memcpy(&made.body.report_data, data, REPORT_DATA_BYTES);
  made.mac[0] = target ? target[0] : 0;
  memcpy(report, &made, sizeof made);
  return true;
}

quote3_error_t sgx_qe_get_target_info(sgx_target_info_t *target) {
  puts("A library may log to standard output.");
  fflush(stdout);
  memset(target, TARGET_MARK, sizeof *target);
  return SGX_QL_SUCCESS;
}

quote3_error_t sgx_qe_get_quote_size(uint32_t *size) {
  *size = sizeof(sgx_report_t);
  return SGX_QL_SUCCESS;
}

quote3_error_t sgx_qe_get_quote(const sgx_report_t *report, uint32_t size, uint8_t *quote) {
  if (report->mac[0] != TARGET_MARK) return SGX_QL_INVALID_REPORT;
  memcpy(quote, report, size);
  return SGX_QL_SUCCESS;
}

quote3_error_t tee_qv_get_collateral(const uint8_t *quote, uint32_t length, uint8_t **out, uint32_t *size) {
  (void)quote, (void)length;
  static char parts[PARTS][PART_BYTES];
  static sgx_ql_qve_collateral_t all;
  uint32_t sizes[PARTS];
  for (int i = 0; i < PARTS; i++) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%d", getenv("STAND_IN_COLLATERAL"), i);
    FILE *file = fopen(path, "rb");
    if (!file) return SGX_QL_NO_QUOTE_COLLATERAL_DATA;
    sizes[i] = (uint32_t)fread(parts[i], 1, PART_BYTES, file);
    fclose(file);
  }
  all = (sgx_ql_qve_collateral_t){{3},      0,        parts[0], sizes[0], parts[1], sizes[1],
                                  parts[2], sizes[2], parts[3], sizes[3], parts[4], sizes[4],
                                  parts[5], sizes[5], parts[6], sizes[6]};
  *out = (uint8_t *)&all;
  *size = sizeof all;
  return SGX_QL_SUCCESS;
}

quote3_error_t tee_qv_free_collateral(uint8_t *collateral) {
  (void)collateral;
  return SGX_QL_SUCCESS;
}
