// Hardware mode's quotes. UNTESTED on SGX: this follows Intel's headers, and has run only against
// tests/stand_in.c.
#include <sgx_dcap_ql_wrapper.h>
#include <sgx_dcap_quoteverify.h>
#include <stdlib.h>
#include <string.h>

#include "quoting.h"

_Static_assert(sizeof(sgx_report_t) == REPORT_BYTES, "report size");
_Static_assert(sizeof(sgx_target_info_t) == TARGET_INFO_BYTES, "target info size");

static void emit_item(const Host *host, Item item, const void *body, uint32_t length) {
  uint8_t head[5] = {(uint8_t)item};
  put_u32(head + 1, length);
  host->emit(host->context, head, sizeof head);
  if (length > 0) host->emit(host->context, body, length);
}

// Intel's error code goes to the app, because it is all that tells one fault of the set-up from another.
static bool succeeded(const Host *host, quote3_error_t result) {
  if (result == SGX_QL_SUCCESS) return true;
  uint8_t code[4];
  put_u32(code, (uint32_t)result);
  emit_item(host, ITEM_DCAP_ERROR, code, sizeof code);
  return false;
}

Status quoting_target(const Host *host) {
  sgx_target_info_t target;
  if (!succeeded(host, sgx_qe_get_target_info(&target))) return STATUS_NO_QUOTE;
  emit_item(host, ITEM_TARGET, &target, sizeof target);
  return STATUS_OK;
}

static bool emit_collateral(const Host *host, const uint8_t *quote, uint32_t length) {
  uint8_t *bytes = NULL;
  uint32_t size = 0;
  if (!succeeded(host, tee_qv_get_collateral(quote, length, &bytes, &size))) return false;
  const sgx_ql_qve_collateral_t *all = (const void *)bytes;
  emit_item(host, ITEM_COLLATERAL, all->pck_crl_issuer_chain, all->pck_crl_issuer_chain_size);
  emit_item(host, ITEM_COLLATERAL, all->root_ca_crl, all->root_ca_crl_size);
  emit_item(host, ITEM_COLLATERAL, all->pck_crl, all->pck_crl_size);
  emit_item(host, ITEM_COLLATERAL, all->tcb_info_issuer_chain, all->tcb_info_issuer_chain_size);
  emit_item(host, ITEM_COLLATERAL, all->tcb_info, all->tcb_info_size);
  emit_item(host, ITEM_COLLATERAL, all->qe_identity_issuer_chain, all->qe_identity_issuer_chain_size);
  emit_item(host, ITEM_COLLATERAL, all->qe_identity, all->qe_identity_size);
  tee_qv_free_collateral(bytes);
  return true;
}

Status quoting_quote(const Host *host, const uint8_t report[REPORT_BYTES]) {
  sgx_report_t aligned;
  memcpy(&aligned, report, sizeof aligned);
  // Asking for the target also starts the quoting enclave, which this process may not have done yet.
  sgx_target_info_t target;
  uint32_t length = 0;
  if (!succeeded(host, sgx_qe_get_target_info(&target)) || !succeeded(host, sgx_qe_get_quote_size(&length))) {
    return STATUS_NO_QUOTE;
  }
  uint8_t *quote = calloc(1, length);
  if (!quote) return STATUS_MEMORY;
  const bool made =
      succeeded(host, sgx_qe_get_quote(&aligned, length, quote)) && emit_collateral(host, quote, length);
  if (made) emit_item(host, ITEM_QUOTE, quote, length);
  free(quote);
  return made ? STATUS_OK : STATUS_NO_QUOTE;
}
