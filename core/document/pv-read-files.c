#include "core/document/pv-read-files.h"

#include "core/base/pv-file.h"
#include "core/base/pv-path.h"

struct PvReadFiles
{
  GMutex mutex;
  GHashTable *contents; /* the absolute path of a file, or of a folder of them, to its PvContent */
};

PvReadFiles *
pv_read_files_new (void)
{
  PvReadFiles *self = g_atomic_rc_box_new0 (PvReadFiles);

  g_mutex_init (&self->mutex);
  self->contents = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

PvReadFiles *
pv_read_files_ref (PvReadFiles *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvReadFiles *self = data;

  g_mutex_clear (&self->mutex);
  g_hash_table_unref (self->contents);
}

void
pv_read_files_unref (PvReadFiles *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

PvContent
pv_content_of_format (const PvFormat *format)
{
  return format->is_rewritable ? format->key : PV_CONTENT_OTHER;
}

void
pv_read_files_add (PvReadFiles *self, const char *path, PvContent content)
{
  g_mutex_lock (&self->mutex);
  g_hash_table_insert (self->contents, pv_path_dup_absolute (path), (gpointer) content);
  g_mutex_unlock (&self->mutex);
}

void
pv_read_files_add_source (PvReadFiles *self, const PvSource *source)
{
  g_autoptr (GPtrArray) companions = source->framework->reading.list_companions (source);

  if (source->path)
    pv_read_files_add (self, source->path, pv_content_of_format (source->format));
  if (pv_source_is_converted (source))
    pv_read_files_add (self, source->location, PV_CONTENT_OTHER);
  for (guint i = 0; i < companions->len; i++)
    pv_read_files_add (self, companions->pdata[i], PV_CONTENT_OTHER);
}

static gboolean
would_replace (const char *output, const char *input)
{
  return pv_path_is_same (output, input) || pv_path_is_within (input, output)
         || pv_path_is_within (output, input);
}

static char *
dup_victim (PvReadFiles *self, const char *path, PvContent content)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  GHashTableIter iter;
  gpointer input;
  gpointer input_content;

  g_hash_table_iter_init (&iter, self->contents);
  while (g_hash_table_iter_next (&iter, &input, &input_content))
    {
      gboolean is_same_kind = content != PV_CONTENT_OTHER && g_strcmp0 (content, input_content) == 0;

      if (!is_same_kind && g_file_test (input, G_FILE_TEST_EXISTS) && would_replace (path, input))
        return g_filename_display_name (input);
    }
  return NULL;
}

gboolean
pv_read_files_check_output (PvReadFiles *self, const char *path, PvContent content, GError **error)
{
  g_autofree char *victim = NULL;

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return TRUE;
  victim = dup_victim (self, path, content);
  if (!victim)
    return TRUE;
  g_set_error (error, PV_ERROR, PV_ERROR_USAGE,
               _ ("writing there would destroy %s, which is one of the inputs. Choose another name."),
               victim);
  pv_file_blame (path, error);
  return FALSE;
}
