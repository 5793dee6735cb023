#include "ui/scene/layout/pv-layers.h"

#include <glib/gi18n.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/pv-file.h"

#define MAX_SPAN 2000
#define MAX_WIDTH 30000 /* Graphviz 2.42 lets boxes overlap that are 65,535 points apart */
#define TIMEOUT_SECONDS 2
#define MAX_CACHED 4096

/* Graphviz 2.42 marks nodes with a count of its passes, in a char, and can crash as that wraps round. A
 * question takes up to six passes, so a process is replaced before it has made 256. */
#define MAX_QUESTIONS_PER_PROCESS 40

/* Without it, each part of a layout would wait for the timeout. */
#define REST_AFTER_FAILURE (10 * G_TIME_SPAN_SECOND)

/* Graphviz is not thread-safe, cannot be cancelled and may call exit(), so it has a process to itself. */
static struct
{
  GMutex lock;
  GHashTable *cache;
  GSubprocess *process;
  GSocketConnection *connection;
  guint n_questions; /* that the process has been asked */
  gint64 rests_until;
} engine;

static void
stop_process (void)
{
  if (engine.process)
    g_subprocess_force_exit (engine.process);
  g_clear_object (&engine.connection);
  g_clear_object (&engine.process);
  engine.n_questions = 0;
}

static gboolean
start_process (GError **error)
{
  g_autofree char *path = pv_file_find_helper ("app", "placeviz-layout");
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_autoptr (GSocket) socket = NULL;
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return FALSE;
  g_subprocess_launcher_take_stdin_fd (launcher, ends[1]);
  g_subprocess_launcher_take_stdout_fd (launcher, dup (ends[1]));
  socket = g_socket_new_from_fd (ends[0], error);
  if (!socket)
    return FALSE;

  g_socket_set_timeout (socket, TIMEOUT_SECONDS);
  engine.connection = g_socket_connection_factory_create_connection (socket);
  engine.process = g_subprocess_launcher_spawn (launcher, error, path, NULL);
  return engine.process != NULL;
}

static gboolean
receive (gpointer data, gsize size, GCancellable *cancellable, GError **error)
{
  GInputStream *in = g_io_stream_get_input_stream (G_IO_STREAM (engine.connection));
  gsize n_read;

  if (!g_input_stream_read_all (in, data, size, &n_read, cancellable, error))
    return FALSE;
  return n_read == size;
}

/* Each message is its size in 32 bits, then its bytes. */
static GBytes *
exchange (GBytes *question, GCancellable *cancellable, GError **error)
{
  GOutputStream *out = g_io_stream_get_output_stream (G_IO_STREAM (engine.connection));
  guint32 size = (guint32) g_bytes_get_size (question);
  g_autofree gpointer answer = NULL;

  if (!g_output_stream_write_all (out, &size, sizeof size, NULL, cancellable, error))
    return NULL;
  if (!g_output_stream_write_all (out, g_bytes_get_data (question, NULL), size, NULL, cancellable, error))
    return NULL;

  if (!receive (&size, sizeof size, cancellable, error))
    return NULL;
  answer = g_malloc (size);
  if (!receive (answer, size, cancellable, error))
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&answer), size);
}

static GBytes *
ask_once (GBytes *question, GCancellable *cancellable, GError **error)
{
  GBytes *answer;

  if (!engine.process && !start_process (error))
    {
      stop_process ();
      return NULL;
    }
  answer = exchange (question, cancellable, error);
  engine.n_questions++;
  if (!answer || engine.n_questions == MAX_QUESTIONS_PER_PROCESS)
    stop_process ();
  return answer;
}

static gboolean
has_died (const GError *error, GCancellable *cancellable)
{
  return !g_cancellable_is_cancelled (cancellable)
         && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
}

static GBytes *
ask_graphviz (GBytes *question, GCancellable *cancellable, const char **failure)
{
  g_autoptr (GError) error = NULL;
  GBytes *answer = ask_once (question, cancellable, &error);

  if (!answer && has_died (error, cancellable))
    {
      g_clear_error (&error);
      answer = ask_once (question, cancellable, &error);
      if (answer)
        *failure = _ ("The layout process, placeviz-layout, has ended, and was started again.");
      else if (has_died (error, cancellable))
        *failure = _ (
            "The layout process, placeviz-layout, has ended or could not start, so a plainer layout stands in.");
    }
  if (!answer && !g_cancellable_is_cancelled (cancellable))
    engine.rests_until = g_get_monotonic_time () + REST_AFTER_FAILURE;
  return answer;
}

static gboolean
suits_graphviz (const PvLayersQuestion *question)
{
  gint32 widest = 0;

  for (int i = 0; i < question->n_boxes; i++)
    widest = MAX (widest, question->widths[i]);
  return question->n_arcs > 0 && widest <= MAX_WIDTH && pv_layers_estimate_span (question) <= MAX_SPAN;
}

GBytes *
pv_layers_solve (GBytes *question, GCancellable *cancellable, const char **failure)
{
  g_return_val_if_fail (question != NULL, NULL);
  g_return_val_if_fail (failure != NULL, NULL);

  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&engine.lock);
  gboolean suits;
  GBytes *answer;

  *failure = NULL;
  if (!engine.cache)
    engine.cache = g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref,
                                          (GDestroyNotify) g_bytes_unref);

  answer = g_hash_table_lookup (engine.cache, question);
  if (answer)
    return g_bytes_ref (answer);

  suits = suits_graphviz (g_bytes_get_data (question, NULL));
  if (suits && !g_cancellable_is_cancelled (cancellable) && g_get_monotonic_time () >= engine.rests_until)
    answer = ask_graphviz (question, cancellable, failure);

  /* A makeshift is not kept, so that Graphviz gets another chance. */
  if (!answer && suits)
    return pv_layers_solve_builtin (g_bytes_get_data (question, NULL));
  if (!answer)
    answer = pv_layers_solve_builtin (g_bytes_get_data (question, NULL));

  if (g_hash_table_size (engine.cache) == MAX_CACHED)
    g_hash_table_remove_all (engine.cache);
  g_hash_table_insert (engine.cache, g_bytes_ref (question), g_bytes_ref (answer));
  return answer;
}
