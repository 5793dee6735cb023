#include "ui/state/pv-file-reloader.h"

#include "ui/state/pv-signal.h"

/* A writer is done when it has been quiet for this long. */
#define QUIET_MS 400

struct _PvFileReloader
{
  GObject parent_instance;

  PvWorkspace *workspace;
  char *path;
  GFileMonitor *monitor;
  guint quiet_source;
};

G_DEFINE_FINAL_TYPE (PvFileReloader, pv_file_reloader, G_TYPE_OBJECT)

static gboolean
quiet_cb (gpointer data)
{
  PvFileReloader *self = data;
  const PvDocument *document = pv_workspace_get_document (self->workspace);

  if (pv_workspace_is_busy (self->workspace))
    return G_SOURCE_CONTINUE;
  self->quiet_source = 0;
  if (!g_file_test (self->path, G_FILE_TEST_IS_REGULAR))
    return G_SOURCE_REMOVE;

  /* Training may save it after every epoch, and each reload would ask the user's leave. */
  if (pv_source_is_converted (document->source))
    pv_workspace_warn (self->workspace,
                       _ ("The Keras file has changed. Reload reads it again, and keeps your pins."));
  else if (document->graph == document->source->graph)
    pv_workspace_reload (self->workspace, NULL);
  else
    pv_workspace_warn (
        self->workspace,
        _ ("The graph's file has changed. Reload takes its new nodes in place of the ones that are here, and keeps your pins."));
  return G_SOURCE_REMOVE;
}

static void
file_changed_cb (PvFileReloader *self)
{
  g_clear_handle_id (&self->quiet_source, g_source_remove);
  self->quiet_source = g_timeout_add (QUIET_MS, quiet_cb, self);
}

static void
stop (PvFileReloader *self)
{
  g_clear_handle_id (&self->quiet_source, g_source_remove);
  if (self->monitor)
    g_file_monitor_cancel (self->monitor);
  g_clear_object (&self->monitor);
  g_clear_pointer (&self->path, g_free);
}

/* NULL for none. A running job adds to its event file all the time, but seldom a graph. */
static const char *
get_path_to_watch (const PvSource *source)
{
  if (!source || source->format->keeps_growing)
    return NULL;
  return pv_source_is_converted (source) ? source->location : source->path;
}

static void
workspace_changed_cb (PvFileReloader *self)
{
  const char *path = get_path_to_watch (pv_workspace_get_document (self->workspace)->source);
  g_autoptr (GFile) file = NULL;

  if (g_strcmp0 (path, self->path) == 0)
    return;
  stop (self);
  if (!path)
    return;

  self->path = g_strdup (path);
  file = g_file_new_for_path (path);
  self->monitor = g_file_monitor_file (file, G_FILE_MONITOR_NONE, NULL, NULL);
  if (self->monitor)
    pv_listen (self->monitor, "changed", file_changed_cb, self);
}

static void
pv_file_reloader_dispose (GObject *object)
{
  stop (PV_FILE_RELOADER (object));
  g_clear_object (&PV_FILE_RELOADER (object)->workspace);
  G_OBJECT_CLASS (pv_file_reloader_parent_class)->dispose (object);
}

static void
pv_file_reloader_class_init (PvFileReloaderClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = pv_file_reloader_dispose;
}

static void
pv_file_reloader_init (PvFileReloader *self)
{
}

PvFileReloader *
pv_file_reloader_new (PvWorkspace *workspace)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (workspace), NULL);

  PvFileReloader *self = g_object_new (PV_TYPE_FILE_RELOADER, NULL);

  self->workspace = g_object_ref (workspace);
  pv_listen (workspace, "changed", workspace_changed_cb, self);
  return self;
}
