// The framed conversation with the app. A frame is a type, a 32-bit length and that many bytes.
#pragma once

#include <stdio.h>

#include "protocol.h"

typedef enum {
  // From the app.
  FRAME_HELLO = 1,
  FRAME_CALL,
  FRAME_RECORD,
  // From the helper.
  FRAME_NEED,
  FRAME_OUTPUT,
  FRAME_DONE,
  // From the app, in place of a call.
  FRAME_QUOTE,
} FrameType;

// Serves calls until the input ends. False if it had to stop early, which the last DONE frame explains.
bool session_run(FILE *in, FILE *out);
