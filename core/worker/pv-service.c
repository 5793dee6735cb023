#include "core/worker/pv-service.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/run/pv-hardware.h"
#include "core/run/pv-obstacles.h"
#include "core/worker/pv-channel.h"
#include "core/worker/pv-messages.h"

typedef struct
{
  GSocketConnection *channel;
  GArray *events; /* PvEvent, yet to be sent */
  guint step;     /* of those */
} Service;

static gint is_busy; /* atomic */

/* If the window has gone, the watcher sees to the rest. */
static void
tell (const Service *self, PvMessageKind kind, GVariant *body)
{
  pv_channel_send (self->channel, kind, body, NULL, NULL);
}

static void
send_events (Service *self)
{
  if (self->events->len > 0)
    tell (self, PV_MESSAGE_EVENTS,
          g_variant_new (PV_EVENTS_FORMAT, self->step, pv_pack_array (self->events)));
  g_array_set_size (self->events, 0);
}

static void
event_cb (guint step, const PvEvent *event, gpointer data)
{
  Service *self = data;

  if (step != self->step)
    send_events (self);
  self->step = step;
  g_array_append_vals (self->events, event, 1);
}

static void
step_timed_cb (guint step, gpointer data)
{
  send_events (data);
  tell (data, PV_MESSAGE_STEP_TIMED, g_variant_new_uint32 (step));
}

static void
progress_cb (guint step, double fraction, const char *activity, gpointer data)
{
  send_events (data);
  tell (data, PV_MESSAGE_PROGRESS,
        g_variant_new (PV_PROGRESS_FORMAT, step, fraction, pv_or_empty (activity)));
}

static PvOutcome *
make_failure (const GError *error)
{
  PvOutcome *outcome = pv_outcome_new ();

  pv_problems_add_failure (outcome->problems, PV_NONE, error);
  return outcome;
}

static PvOutcome *
execute (Service *self, GVariant *request)
{
  g_autoptr (GArray) fetches = g_array_new (FALSE, FALSE, sizeof (PvFetch));
  g_autoptr (GVariant) packed_study = NULL;
  g_autoptr (GVariant) packed_fetches = NULL;
  g_autoptr (PvStudy) study = NULL;
  g_autoptr (GError) error = NULL;
  PvExecution execution = { .fetches = fetches };
  PvExecutionListener listener = {
    .event = event_cb, .step_timed = step_timed_cb, .progress = progress_cb, .data = self
  };

  g_variant_get (request, PV_EXECUTE_FORMAT, &packed_study, &packed_fetches, &execution.n_steps,
                 &execution.seed, &execution.timing, &execution.allows_tf32);
  pv_unpack_array (packed_fetches, fetches);
  study = pv_unpack_study (packed_study, &error);
  return study ? pv_execute (study, &execution, &listener) : make_failure (error);
}

static void
answer_execution (Service *self, GVariant *request)
{
  g_autoptr (PvOutcome) outcome = execute (self, request);
  g_autoptr (PvOutcome) failure = NULL;
  g_autoptr (GError) error = NULL;

  send_events (self);
  if (pv_channel_send (self->channel, PV_MESSAGE_OUTCOME, pv_pack_outcome (outcome), NULL, &error))
    return;

  /* There may be no room for the results. */
  failure = make_failure (error);
  failure->has_begun = TRUE;
  tell (self, PV_MESSAGE_OUTCOME, pv_pack_outcome (failure));
}

static void
answer_discovery (const Service *self, GVariant *request)
{
  g_autoptr (GArray) devices = pv_found_devices_new ();
  PvDiscovery discovery = { .devices = devices };
  g_autofree char *reason = pv_hardware_ask_backend (g_variant_get_string (request, NULL), &discovery);
  g_autofree char *advice G_GNUC_UNUSED = discovery.advice;

  tell (self, PV_MESSAGE_DISCOVERY, pv_pack_discovery (&discovery, reason));
}

/* A run that outlived its window could hold a card for ever. */
static gpointer
watch_window (gpointer descriptor)
{
  struct pollfd socket = { .fd = GPOINTER_TO_INT (descriptor), .events = POLLHUP };

  while (poll (&socket, 1, -1) < 1)
    continue;
  if (g_atomic_int_get (&is_busy))
    _Exit (EXIT_FAILURE);
  return NULL;
}

/* When memory runs out, Linux is to end this process, and neither the window nor anything else. */
static void
volunteer_for_killing (void)
{
  FILE *score = fopen ("/proc/self/oom_score_adj", "we");

  if (!score)
    return;
  fputs ("1000", score);
  fclose (score);
}

gboolean
pv_service_run (int descriptor, GError **error)
{
  g_autoptr (GSocketConnection) channel = pv_channel_new (descriptor, error);
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (PvEvent));
  Service self = { .channel = channel, .events = events };

  if (!channel)
    return FALSE;
  volunteer_for_killing ();
  g_thread_unref (g_thread_new ("watcher", watch_window, GINT_TO_POINTER (descriptor)));

  for (;;)
    {
      PvMessageKind kind;
      g_autoptr (GVariant) request = pv_channel_receive (channel, &kind, NULL, NULL);

      /* In this order, a window that goes at any moment is noticed here or by the watcher. */
      g_atomic_int_set (&is_busy, request != NULL);
      if (!request || g_socket_condition_check (g_socket_connection_get_socket (channel), G_IO_HUP))
        return TRUE;
      if (kind == PV_MESSAGE_DISCOVER)
        answer_discovery (&self, request);
      else
        answer_execution (&self, request);
      g_atomic_int_set (&is_busy, FALSE);
    }
}
