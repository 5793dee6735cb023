#include "ui/state/pv-follower.h"

#include "ui/state/pv-signal.h"

/* A writer is done when it has been quiet for this long. */
#define QUIET_MS 400

struct _PvFollower
{
  GObject parent_instance;

  PvSession *session;
  char *path;
  GFileMonitor *monitor;
  guint quiet_source;
};

G_DEFINE_FINAL_TYPE (PvFollower, pv_follower, G_TYPE_OBJECT)

static gboolean
quiet_cb (gpointer data)
{
  PvFollower *self = data;
  const PvDocument *document = pv_session_get_document (self->session);

  if (pv_session_is_busy (self->session))
    return G_SOURCE_CONTINUE;
  self->quiet_source = 0;
  if (!g_file_test (self->path, G_FILE_TEST_IS_REGULAR))
    return G_SOURCE_REMOVE;
  if (document->graph == document->source->graph)
    pv_session_reload (self->session, NULL);
  else
    pv_session_tell (
        self->session,
        _ ("The graph's file has changed. Reload takes its new nodes in place of the ones that are here, and keeps your pins."));
  return G_SOURCE_REMOVE;
}

static void
file_changed_cb (PvFollower *self)
{
  g_clear_handle_id (&self->quiet_source, g_source_remove);
  self->quiet_source = g_timeout_add (QUIET_MS, quiet_cb, self);
}

static void
stop (PvFollower *self)
{
  g_clear_handle_id (&self->quiet_source, g_source_remove);
  if (self->monitor)
    g_file_monitor_cancel (self->monitor);
  g_clear_object (&self->monitor);
  g_clear_pointer (&self->path, g_free);
}

/* A running job adds to its event file all the time, but seldom a graph. */
static void
session_changed_cb (PvFollower *self)
{
  const PvSource *source = pv_session_get_document (self->session)->source;
  const char *path = source && source->format != PV_FORMAT_EVENTS ? source->path : NULL;
  g_autoptr (GFile) file = path ? g_file_new_for_path (path) : NULL;

  if (g_strcmp0 (path, self->path) == 0)
    return;
  stop (self);
  self->path = g_strdup (path);
  self->monitor = file ? g_file_monitor_file (file, G_FILE_MONITOR_NONE, NULL, NULL) : NULL;
  if (self->monitor)
    pv_listen (self->monitor, "changed", file_changed_cb, self);
}

static void
pv_follower_dispose (GObject *object)
{
  stop (PV_FOLLOWER (object));
  g_clear_object (&PV_FOLLOWER (object)->session);
  G_OBJECT_CLASS (pv_follower_parent_class)->dispose (object);
}

static void
pv_follower_class_init (PvFollowerClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = pv_follower_dispose;
}

static void
pv_follower_init (PvFollower *self)
{
}

PvFollower *
pv_follower_new (PvSession *session)
{
  PvFollower *self = g_object_new (PV_TYPE_FOLLOWER, NULL);

  self->session = g_object_ref (session);
  pv_listen (session, "changed", session_changed_cb, self);
  return self;
}
