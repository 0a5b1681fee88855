// What crosses the enclave's boundary. docs/sgx-helper.md gives each layout; integers are big-endian.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  FORMAT_VERSION = 1,

  KEY_BYTES = 32,
  NONCE_BYTES = 12,
  TAG_BYTES = 16,
  G1_BYTES = 48,
  G2_BYTES = 96,
  HEADER_BYTES = G2_BYTES + G1_BYTES + KEY_BYTES + TAG_BYTES,
  USER_KEY_BYTES = KEY_BYTES + G2_BYTES + TAG_BYTES,
  REPORT_DATA_BYTES = 64,
  TARGET_INFO_BYTES = 512,
  REPORT_BYTES = 432,

  MAX_PARTITION_SIZE = 1024,
  MAX_PARTITIONS = 4096,
  MAX_MEMBERS = 200000,
  MAX_REQUEST_BYTES = 16 << 20,
  // An OCALL's buffers sit on the host's stack, so these two stay small.
  MAX_RECORD_BYTES = 1 << 20,
  CHUNK_BYTES = 1 << 16,
};

typedef enum { MODE_SOFTWARE, MODE_SIMULATION, MODE_HARDWARE } Mode;

typedef enum { OP_CREATE = 1, OP_UPDATE, OP_EXTRACT, OP_DESCRIBE, OP_REPORT } Operation;

typedef enum { HISTORY_KEEP, HISTORY_HIDE, HISTORY_SHARE } History;

// The enclave answers with a run of items: tag, length, body.
typedef enum {
  ITEM_SUMMARY = 1,
  ITEM_POWERS,
  ITEM_HEADER,
  ITEM_MEMBERS,
  ITEM_EARLIER_KEY,
  ITEM_RECORD,
  ITEM_REPLACE,
  ITEM_USER_KEY,
  ITEM_REPORT,
  ITEM_CULPRIT,
  // The host adds these when it makes a quote.
  ITEM_TARGET,
  ITEM_QUOTE,
  ITEM_COLLATERAL,
  ITEM_DCAP_ERROR,
} Item;

typedef enum {
  STATUS_OK,
  STATUS_MALFORMED,
  STATUS_VERSION,
  STATUS_DAMAGED,
  STATUS_OTHER_MODE,
  STATUS_OTHER_GROUP,
  STATUS_OTHER_EPOCH,
  STATUS_ALREADY_MEMBER,
  STATUS_NOT_MEMBER,
  STATUS_WEAK_KEY,
  STATUS_FULL,
  STATUS_MEMORY,
  STATUS_PLATFORM,
  STATUS_NO_QUOTE,
} Status;

static inline uint32_t get_u32(const uint8_t *in) {
  return (uint32_t)in[0] << 24 | (uint32_t)in[1] << 16 | (uint32_t)in[2] << 8 | in[3];
}

static inline void put_u32(uint8_t *out, uint32_t value) {
  for (int i = 0; i < 4; i++) out[i] = (uint8_t)(value >> (24 - 8 * i));
}

// The only way in. `request` must be memory that the host can no longer change.
Status enclave_handle(const uint8_t *request, size_t length);
