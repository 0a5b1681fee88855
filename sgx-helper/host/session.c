#include "session.h"

#include <stdlib.h>
#include <string.h>

#include "backend.h"
#include "quoting.h"

enum { FRAME_HEAD_BYTES = 5 };

typedef struct {
  FILE *in, *out;
  // After a bad frame there is no telling where the next one starts.
  bool broken;
} Session;

typedef struct {
  uint8_t *body;
  size_t length;
} Frame;

static void send_frame(Session *session, FrameType type, const uint8_t *body, size_t length) {
  uint8_t head[FRAME_HEAD_BYTES] = {(uint8_t)type};
  put_u32(head + 1, (uint32_t)length);
  fwrite(head, 1, sizeof head, session->out);
  fwrite(body, 1, length, session->out);
  if (type != FRAME_OUTPUT) session->broken |= fflush(session->out) != 0;
}

static bool send_done(Session *session, Status status) {
  const uint8_t body[] = {(uint8_t)status, KITH_MODE};
  send_frame(session, FRAME_DONE, body, sizeof body);
  return status == STATUS_OK;
}

// The caller frees the body, which is NULL unless a whole frame of that type arrived.
static Frame receive_frame(Session *session, FrameType type) {
  uint8_t head[FRAME_HEAD_BYTES];
  if (!session->broken && fread(head, 1, sizeof head, session->in) == sizeof head && head[0] == type) {
    const size_t length = get_u32(head + 1);
    uint8_t *body = length <= MAX_REQUEST_BYTES ? malloc(length > 0 ? length : 1) : NULL;
    if (body && fread(body, 1, length, session->in) == length) return (Frame){body, length};
    free(body);
  }
  session->broken = true;
  return (Frame){NULL, 0};
}

static size_t load(void *context, uint32_t name, uint8_t *out, size_t capacity) {
  uint8_t body[4];
  put_u32(body, name);
  send_frame(context, FRAME_NEED, body, sizeof body);
  const Frame record = receive_frame(context, FRAME_RECORD);
  if (record.body) memcpy(out, record.body, record.length < capacity ? record.length : capacity);
  free(record.body);
  return record.length;
}

static void emit(void *context, const uint8_t *data, size_t length) {
  send_frame(context, FRAME_OUTPUT, data, length);
}

static Status greet(const Frame *hello) {
  if (hello->length < 4) return STATUS_MALFORMED;
  if (get_u32(hello->body) != FORMAT_VERSION) return STATUS_VERSION;
  if (hello->length != 4 + KEY_BYTES) return STATUS_MALFORMED;
  return backend_start(hello->body + 4) ? STATUS_OK : STATUS_PLATFORM;
}

static int peek(FILE *in) {
  return ungetc(getc(in), in);
}

static Status answer(const Host *host, FrameType type, const Frame *frame) {
  if (!frame->body) return STATUS_MALFORMED;
  if (type == FRAME_CALL) return backend_call(host, frame->body, frame->length);
  if (frame->length == 0) return quoting_target(host);
  return frame->length == REPORT_BYTES ? quoting_quote(host, frame->body) : STATUS_MALFORMED;
}

bool session_run(FILE *in, FILE *out) {
  Session session = {.in = in, .out = out};
  const Host host = {.context = &session, .load = load, .emit = emit};

  const Frame hello = receive_frame(&session, FRAME_HELLO);
  const bool started = send_done(&session, greet(&hello));
  free(hello.body);
  if (!started) return false;

  while (!session.broken && peek(in) != EOF) {
    const FrameType type = peek(in) == FRAME_QUOTE ? FRAME_QUOTE : FRAME_CALL;
    const Frame call = receive_frame(&session, type);
    const Status status = answer(&host, type, &call);
    free(call.body);
    send_done(&session, session.broken ? STATUS_MALFORMED : status);
  }
  return !session.broken;
}
