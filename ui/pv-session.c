#include "ui/pv-session.h"

#include "ui/pv-signal.h"

struct _PvSession
{
  GObject parent_instance;

  GFile *file;
  PvStudy *study;
  GPtrArray *notes;
  GCancellable *loading;
};

typedef struct
{
  GFile *file;
  PvOptions options;
  GPtrArray *notes;
} Load;

enum
{
  OPENED,
  CHANGED,
  BUSY_CHANGED,
  MESSAGE,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (PvSession, pv_session, G_TYPE_OBJECT)

static void
free_load (gpointer data)
{
  Load *load = data;

  g_object_unref (load->file);
  pv_options_clear (&load->options);
  g_ptr_array_unref (load->notes);
  g_free (load);
}

static void
load_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Load *load = data;
  g_autofree char *name = g_file_get_basename (load->file);
  g_autoptr (GBytes) content = NULL;
  GError *error = NULL;
  PvStudy *study = NULL;

  if (g_file_peek_path (load->file))
    study = pv_open_file (g_file_peek_path (load->file), &load->options, load->notes, &error);
  else if ((content = g_file_load_bytes (load->file, cancellable, NULL, &error)))
    study = pv_open_bytes (content, name, &load->options, load->notes, &error);

  if (study)
    g_task_return_pointer (task, study, (GDestroyNotify) pv_study_unref);
  else
    g_task_return_error (task, error);
}

static void
load_finished_cb (GObject *source, GAsyncResult *result, gpointer unused)
{
  PvSession *self = PV_SESSION (source);
  Load *load = g_task_get_task_data (G_TASK (result));
  g_autoptr (GError) error = NULL;
  PvStudy *study = g_task_propagate_pointer (G_TASK (result), &error);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;

  g_clear_object (&self->loading);
  if (study)
    {
      g_set_object (&self->file, load->file);
      g_clear_pointer (&self->study, pv_study_unref);
      g_ptr_array_unref (self->notes);
      self->study = study;
      self->notes = g_ptr_array_ref (load->notes);
      g_signal_emit (self, signals[OPENED], 0);
      g_signal_emit (self, signals[CHANGED], 0);
    }
  else
    pv_session_tell (self, error->message);
  g_signal_emit (self, signals[BUSY_CHANGED], 0);
}

void
pv_session_open (PvSession *self, GFile *file, const PvOptions *options)
{
  g_autoptr (GTask) task = NULL;
  Load *load = g_new0 (Load, 1);

  load->file = g_object_ref (file);
  load->notes = g_ptr_array_new_with_free_func (g_free);
  if (options)
    load->options = pv_options_copy (options);

  pv_session_cancel (self);
  self->loading = g_cancellable_new ();
  task = g_task_new (self, self->loading, load_finished_cb, NULL);
  g_task_set_task_data (task, load, free_load);
  g_task_run_in_thread (task, load_in_thread);
  g_signal_emit (self, signals[BUSY_CHANGED], 0);
}

void
pv_session_cancel (PvSession *self)
{
  g_cancellable_cancel (self->loading);
  g_clear_object (&self->loading);
}

gboolean
pv_session_is_busy (PvSession *self)
{
  return self->loading != NULL;
}

GFile *
pv_session_get_file (PvSession *self)
{
  return self->file;
}

PvStudy *
pv_session_get_study (PvSession *self)
{
  return self->study;
}

const GPtrArray *
pv_session_get_notes (PvSession *self)
{
  return self->notes;
}

void
pv_session_edit (PvSession *self, PvDocument *document)
{
  g_autoptr (PvStudy) previous = self->study;

  self->study = pv_study_update (previous, document);
  pv_document_unref (document);
  g_signal_emit (self, signals[CHANGED], 0);
}

void
pv_session_tell (PvSession *self, const char *message)
{
  g_signal_emit (self, signals[MESSAGE], 0, message);
}

static void
pv_session_finalize (GObject *object)
{
  PvSession *self = PV_SESSION (object);

  g_clear_object (&self->file);
  g_clear_object (&self->loading);
  g_clear_pointer (&self->study, pv_study_unref);
  g_ptr_array_unref (self->notes);
  G_OBJECT_CLASS (pv_session_parent_class)->finalize (object);
}

static void
pv_session_class_init (PvSessionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = pv_session_finalize;
  signals[OPENED] = pv_signal_new (klass, "opened", G_TYPE_NONE);
  signals[CHANGED] = pv_signal_new (klass, "changed", G_TYPE_NONE);
  signals[BUSY_CHANGED] = pv_signal_new (klass, "busy-changed", G_TYPE_NONE);
  signals[MESSAGE] = pv_signal_new (klass, "message", G_TYPE_STRING);
}

static void
pv_session_init (PvSession *self)
{
  self->notes = g_ptr_array_new ();
}

PvSession *
pv_session_new (void)
{
  return g_object_new (PV_TYPE_SESSION, NULL);
}
