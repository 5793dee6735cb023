/* Messages between the window and its worker. A small one goes through a socket. A large one lies in shared
 * memory, of which the socket carries only the descriptor, so the receiver uses its tensors where they lie.
 */
#pragma once

#include <gio/gio.h>

/* The descriptor under which a worker finds its end of the socket. */
#define PV_WORKER_SOCKET 3

/* The worker takes one request at a time, and ends each with an answer. */
typedef enum
{
  PV_MESSAGE_DISCOVER, /* answered by PV_MESSAGE_DISCOVERY */
  PV_MESSAGE_DISCOVERY,

  PV_MESSAGE_EXECUTE, /* answered by PV_MESSAGE_OUTCOME, after any number of the three between */
  PV_MESSAGE_EVENTS,
  PV_MESSAGE_STEP_TIMED,
  PV_MESSAGE_PROGRESS,
  PV_MESSAGE_OUTCOME,
} PvMessageKind;

/* A channel on @descriptor, which it takes over. The caller owns it. */
GSocketConnection *pv_channel_new (int descriptor, GError **error);

/* Sends @body, and sinks it if it is floating. */
gboolean pv_channel_send (GSocketConnection *self, PvMessageKind kind, GVariant *body,
                          GCancellable *cancellable, GError **error);

/* The body of the next message, owned by the caller. It fails with G_IO_ERROR_CONNECTION_CLOSED if the other
 * process has ended. */
GVariant *pv_channel_receive (GSocketConnection *self, PvMessageKind *kind, GCancellable *cancellable,
                              GError **error);
