#include "core/worker/pv-worker.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>

#include "core/base/pv-file.h"
#include "core/run/pv-hardware.h"
#include "core/run/pv-obstacles.h"
#include "core/worker/pv-channel.h"
#include "core/worker/pv-messages.h"

/* In seconds. A driver may take minutes to compile the kernels of a run. */
#define DISCOVERY_TIMEOUT 60
#define RUN_TIMEOUT 300
#define NO_TIMEOUT 0

typedef struct
{
  GSubprocess *process;
  GSocketConnection *channel;
} Worker;

/* One that has done a run well is kept for the next, with its drivers awake and its kernels compiled. */
static Worker *idle_worker;
G_LOCK_DEFINE_STATIC (idle_worker);

/* Nothing waits for it, since a process that is stuck in a driver may not even die. */
static void
worker_free (Worker *self)
{
  if (self->process)
    g_subprocess_force_exit (self->process);
  g_clear_object (&self->process);
  g_clear_object (&self->channel);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Worker, worker_free)

static Worker *
worker_new (GError **error)
{
  g_autoptr (Worker) self = g_new0 (Worker, 1);
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  g_autofree char *path = pv_file_find_helper ("app", "placeviz-worker");
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    {
      g_set_error_literal (error, PV_ERROR, PV_ERROR_RUN, g_strerror (errno));
      return NULL;
    }
  g_subprocess_launcher_take_fd (launcher, ends[1], PV_WORKER_SOCKET);
  self->channel = pv_channel_new (ends[0], error);
  if (self->channel)
    self->process = g_subprocess_launcher_spawn (launcher, error, path, NULL);
  return self->process ? g_steal_pointer (&self) : NULL;
}

static GSocket *
get_socket (const Worker *self)
{
  return g_socket_connection_get_socket (self->channel);
}

static Worker *
hire_worker (GError **error)
{
  g_autoptr (Worker) worker = NULL;

  G_LOCK (idle_worker);
  worker = g_steal_pointer (&idle_worker);
  G_UNLOCK (idle_worker);

  /* It may have been killed since. */
  if (worker && !g_socket_condition_check (get_socket (worker), G_IO_IN | G_IO_HUP))
    return g_steal_pointer (&worker);
  return worker_new (error);
}

/* Takes @worker. */
static void
keep_worker (Worker *worker)
{
  G_LOCK (idle_worker);
  g_clear_pointer (&idle_worker, worker_free);
  idle_worker = worker;
  G_UNLOCK (idle_worker);
}

static guint
choose_timeout (guint usual)
{
  const char *text = g_getenv (PV_DRIVER_TIMEOUT_VARIABLE);
  guint64 seconds = usual;

  if (text && !g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT, &seconds, NULL))
    g_message (_ ("%s is '%s', which is no number of seconds. It is ignored."), PV_DRIVER_TIMEOUT_VARIABLE,
               text);
  return (guint) seconds;
}

static char *
describe_death (GSubprocess *process)
{
  if (g_subprocess_get_if_exited (process))
    return g_strdup_printf (_ ("a driver or a library ended its process, with the status %d"),
                            g_subprocess_get_exit_status (process));
  if (g_subprocess_get_term_sig (process) == SIGKILL)
    return g_strdup (_ ("its process was killed, most likely because the computer ran out of memory"));
  return g_strdup_printf (_ ("its process crashed (%s), most likely in a driver or a library"),
                          g_strsignal (g_subprocess_get_term_sig (process)));
}

/* A new clause on why @self, which may be NULL, has met with @failure. */
static char *
describe_failure (const Worker *self, const GError *failure, GCancellable *cancellable)
{
  guint seconds;

  if (self && g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED)
      && g_subprocess_wait (self->process, cancellable, NULL))
    return describe_death (self->process);
  if (!self || !g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
    return g_strdup (failure->message);

  seconds = g_socket_get_timeout (get_socket (self));
  return g_strdup_printf (
      ngettext ("a driver seems to hang, since nothing has happened for %u second (%s sets that limit)",
                "a driver seems to hang, since nothing has happened for %u seconds (%s sets that limit)",
                seconds),
      seconds, PV_DRIVER_TIMEOUT_VARIABLE);
}

/* Each backend has a worker to itself, so that a broken driver costs no other its devices. */
static char *
ask_backend (const char *name, PvDiscovery *discovery)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (Worker) worker = worker_new (&error);
  g_autoptr (GVariant) answer = NULL;
  g_autofree char *cause = NULL;
  PvMessageKind kind;

  if (worker)
    {
      g_socket_set_timeout (get_socket (worker), choose_timeout (DISCOVERY_TIMEOUT));
      if (pv_channel_send (worker->channel, PV_MESSAGE_DISCOVER, g_variant_new_string (name), NULL, &error))
        answer = pv_channel_receive (worker->channel, &kind, NULL, &error);
    }
  if (answer)
    return pv_unpack_discovery (answer, discovery);

  cause = describe_failure (worker, error, NULL);
  return g_strdup_printf (_ ("The search for its devices has failed: %s."), cause);
}

static void
pass_on_events (GVariant *body, const PvExecutionListener *listener)
{
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (PvEvent));
  g_autoptr (GVariant) packed = NULL;
  guint step;

  g_variant_get (body, PV_EVENTS_FORMAT, &step, &packed);
  pv_unpack_array (packed, events);
  for (guint i = 0; i < events->len; i++)
    listener->event (step, &g_array_index (events, PvEvent, i), listener->data);
}

static void
pass_on_progress (GVariant *body, const PvExecutionListener *listener)
{
  g_autofree char *activity = NULL;
  double fraction;
  guint step;

  g_variant_get (body, PV_PROGRESS_FORMAT, &step, &fraction, &activity);
  activity = pv_unless_empty (activity);
  listener->progress (step, fraction, activity, listener->data);
}

static PvOutcome *
await_outcome (const Worker *self, const PvExecutionListener *listener, GError **error)
{
  for (;;)
    {
      PvMessageKind kind;
      g_autoptr (GVariant) body = pv_channel_receive (self->channel, &kind, listener->cancellable, error);

      if (!body)
        return NULL;
      if (kind == PV_MESSAGE_OUTCOME)
        return pv_unpack_outcome (body);

      if (kind == PV_MESSAGE_EVENTS && listener->event)
        pass_on_events (body, listener);
      else if (kind == PV_MESSAGE_STEP_TIMED && listener->step_timed)
        listener->step_timed (g_variant_get_uint32 (body), listener->data);
      else if (kind == PV_MESSAGE_PROGRESS && listener->progress)
        pass_on_progress (body, listener);
    }
}

/* On a processor, one op may well take any time. */
static gboolean
has_driver (const PvMachine *machine)
{
  for (const PvDevice *device = machine->devices; device < machine->devices + machine->n_devices; device++)
    if (!pv_device_is_planned (device) && !g_str_equal (device->backend, PV_BACKEND_CPU))
      return TRUE;
  return FALSE;
}

static gboolean
send_order (const Worker *self, const PvStudy *study, const PvExecution *execution, GCancellable *cancellable,
            GError **error)
{
  GVariant *order =
      g_variant_new (PV_EXECUTE_FORMAT, pv_pack_study (study), pv_pack_array (execution->fetches),
                     execution->n_steps, execution->seed, execution->timing, execution->allows_tf32);

  g_socket_set_timeout (get_socket (self),
                        has_driver (study->machine) ? choose_timeout (RUN_TIMEOUT) : NO_TIMEOUT);
  return pv_channel_send (self->channel, PV_MESSAGE_EXECUTE, order, cancellable, error);
}

static PvOutcome *
make_failure (const Worker *self, const GError *failure, GCancellable *cancellable)
{
  PvOutcome *outcome = pv_outcome_new ();
  g_autofree char *cause = NULL;

  outcome->has_begun = TRUE;
  if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      pv_problems_add_failure (outcome->problems, PV_NONE, failure);
      return outcome;
    }
  cause = describe_failure (self, failure, cancellable);
  pv_problems_add (outcome->problems, PV_PROBLEM_CANNOT_RUN, PV_NONE,
                   _ ("The run has failed: %s. Your work is unharmed, and the next run starts afresh."),
                   cause);
  return outcome;
}

/* A run is stopped by killing its worker, which works whatever that is doing. */
static PvOutcome *
execute (const PvStudy *study, const PvExecution *execution, const PvExecutionListener *listener)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (Worker) worker = hire_worker (&error);
  PvOutcome *outcome = NULL;

  if (worker && send_order (worker, study, execution, listener->cancellable, &error))
    outcome = await_outcome (worker, listener, &error);
  if (!outcome)
    return make_failure (worker, error, listener->cancellable);

  /* After a failure on a device, its driver may serve that process no more. */
  if (outcome->problems->len == 0 || !outcome->has_begun)
    keep_worker (g_steal_pointer (&worker));
  return outcome;
}

void
pv_use_workers (void)
{
  pv_hardware_delegate (ask_backend);
  pv_execution_delegate (execute);
}
