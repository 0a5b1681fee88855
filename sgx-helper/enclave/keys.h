// Key derivation and wrapping. core/spaces/group/sgx/member.ts is the other end.
#pragma once

#include "protocol.h"

#define LABEL_IDENTITY "kith/1/ibbe-identity"
#define LABEL_USER_KEY "kith/1/ibbe-user-key"
#define LABEL_PARTITION "kith/1/ibbe-partition"
#define LABEL_EARLIER_KEY "kith/1/ibbe-earlier-key"
#define LABEL_KEY_CHECK "kith/1/ibbe-key-check"
#define LABEL_PARAMETERS "kith/1/ibbe-parameters"
#define LABEL_EXPONENT "kith/1/ibbe-exponent"
#define LABEL_RECORD "kith/1/ibbe-record"
#define LABEL_SOFTWARE_SEAL "kith/1/ibbe-software-seal"

// Binds a derived key to its use: the label and a zero byte, then each field after its length.
typedef struct {
  uint8_t bytes[160];
  size_t length;
} Info;

Info info_start(const char *label);
Info info_for_epoch(const char *label, const uint8_t group[KEY_BYTES], uint32_t epoch);
// Announces a last field that is too long to copy here.
void info_open(Info *info, size_t length);
void info_add(Info *info, const uint8_t *field, size_t length);
void info_add_u32(Info *info, uint32_t value);

void derive(uint8_t *out, size_t length, const uint8_t secret[KEY_BYTES], const Info *info);

// Encrypts in place, adding a tag. The nonce is zero, so one secret and info must never wrap two texts.
void wrap_once(uint8_t *data, size_t length, const uint8_t *secret, size_t secret_length, const Info *info);

// False for an X25519 key of small order, or a second spelling of another key.
bool is_sound_key(const uint8_t key[KEY_BYTES]);

void wipe(void *secret, size_t length);
