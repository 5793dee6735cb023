/* Opening, reloading and recovering, in the background. */
#include "core/base/pv-file.h"
#include "core/base/pv-text.h"
#include "core/document/pv-document-json.h"
#include "core/report/pv-filter.h"
#include "core/run/pv-hardware.h"
#include "ui/state/pv-workspace-private.h"

/* The machine of an empty graph, until the real devices have been discovered. */
#define PROVISIONAL_MACHINE "CPU:0,GPU:0=planned"

typedef struct PvLoad
{
  GFile *file;    /* NULL for an observation alone, a reload and a recovery */
  PvStudy *stale; /* that is to be reloaded */
  char *model;    /* where its model is to be looked for; NULL for where it was */
  PvOptions options;
  PvRecovery *orphan;
  GPtrArray *notes;
  PvStudy *study; /* the result */
} Load;

static void
free_load (gpointer data)
{
  Load *load = data;

  g_clear_object (&load->file);
  g_clear_pointer (&load->stale, pv_study_unref);
  g_free (load->model);
  pv_options_clear (&load->options);
  g_clear_pointer (&load->orphan, pv_recovery_free);
  g_ptr_array_unref (load->notes);
  g_clear_pointer (&load->study, pv_study_unref);
  g_free (load);
}

/* The file is as the work last saw it only if it still has the tag that was kept with the copy. */
static void
resume_file (PvWorkspace *self, const PvRecovery *orphan, const PvDocument *document)
{
  const char *uri = pv_recovery_get_uri (orphan);
  const char *etag = pv_recovery_get_etag (orphan);
  g_autoptr (GFile) file = uri[0] ? g_file_new_for_uri (uri) : NULL;
  gboolean is_document = etag || pv_file_has_extension (uri, PV_DOCUMENT_EXTENSION);

  pv_workspace_set_saved (self, file, is_document, NULL);
  g_free (self->etag);
  self->etag = g_strdup (etag);
  if (file && g_file_peek_path (file) && (is_document || !document->source))
    pv_read_files_add (document->read_files, g_file_peek_path (file),
                       is_document ? PV_CONTENT_DOCUMENT : PV_CONTENT_OTHER);
}

/* Takes @study, and the orphan of @load. */
static void
adopt (PvWorkspace *self, PvStudy *study, Load *load)
{
  if (load->orphan)
    resume_file (self, load->orphan, study->document);
  else
    pv_workspace_set_saved (self, load->file, study->document->was_saved, study->document);

  pv_workspace_discard_recovery (self);
  self->recovery = load->orphan ? g_steal_pointer (&load->orphan) : pv_recovery_new ();
  g_clear_pointer (&self->proposal, pv_proposal_unref);
  g_clear_pointer (&self->study, pv_study_unref);
  g_clear_pointer (&self->notes, g_ptr_array_unref);
  pv_view_clear (&self->view);
  self->study = study;
  self->notes = g_ptr_array_ref (load->notes);
  self->view = pv_view_copy (&study->document->view);
  pv_view_prepare_first (&self->view, study);
  pv_history_reset (&self->history, study->document);
  pv_workspace_emit (self, PV_WORKSPACE_OPENED);
  pv_workspace_announce_study (self);
  pv_workspace_emit (self, PV_WORKSPACE_OBSERVED);
  if (study->document->source && study->document->source->caution)
    pv_workspace_warn (self, study->document->source->caution);
}

void
pv_workspace_stop_loading (PvWorkspace *self)
{
  pv_job_abandon (&self->loading);
  g_clear_pointer (&self->postponed, free_load);
}

void
pv_workspace_cancel_loading (PvWorkspace *self)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));

  pv_workspace_stop_loading (self);
  pv_workspace_announce_state (self);
}

PvProgressSink *
pv_workspace_get_watch (PvWorkspace *self)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (self), NULL);

  return self->loading ? pv_job_get_progress (self->loading) : NULL;
}

/* The empty graph gets the real devices, unless the user has begun on it or opened something else. */
static void
discovered_cb (GObject *source, GAsyncResult *result, gpointer unused)
{
  PvWorkspace *self = PV_WORKSPACE (source);

  if (!g_cancellable_is_cancelled (self->discovering) && !self->loading && !self->postponed && !self->file
      && !pv_workspace_can_undo (self) && !pv_workspace_can_redo (self) && !pv_workspace_is_modified (self))
    pv_workspace_start (self);
}

void
pv_workspace_start (PvWorkspace *self)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));

  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  PvOptions options = { .machine = pv_hardware_is_discovered () ? NULL : (char *) PROVISIONAL_MACHINE };

  pv_workspace_stop_loading (self);
  adopt (self, pv_open_empty (&options, notes, NULL), &(Load){ .notes = notes });
  if (options.machine)
    pv_hardware_discover_async (self, self->discovering, discovered_cb);
}

/* The file or folder that it reads a graph from; NULL if that has no path. */
static const char *
get_location (const Load *load)
{
  if (load->model)
    return load->model;
  if (load->stale)
    return load->stale->document->source->location;
  return load->file ? g_file_peek_path (load->file) : NULL;
}

static PvStudy *
read_study (Load *load, PvProgressSink *progress, GError **error)
{
  g_autofree char *name = NULL;
  g_autoptr (GBytes) content = NULL;

  if (load->orphan)
    return pv_recovery_open (load->orphan, load->notes, progress, error);
  if (load->model)
    return pv_relocate (load->stale, load->model, load->notes, progress, error);
  if (load->stale)
    return pv_reload (load->stale, load->options.graph, load->notes, progress, error);
  if (!load->file)
    return pv_open_empty (&load->options, load->notes, error);
  if (g_file_peek_path (load->file))
    return pv_open_file (g_file_peek_path (load->file), &load->options, load->notes, progress, error);

  content = g_file_load_bytes (load->file, progress->cancellable, NULL, error);
  if (!content)
    return NULL;
  name = g_file_get_basename (load->file);
  return pv_open_bytes (content, name, &load->options, load->notes, progress, error);
}

static gboolean
load_in_thread (gpointer data, PvProgressSink *progress, GError **error)
{
  Load *load = data;

  if (!pv_framework_convert (get_location (load), load->options.python, progress, error))
    return FALSE;
  load->study = read_study (load, progress, error);
  return load->study != NULL;
}

/* With nothing of the user's in it, it is still what the file holds. */
static void
adopt_reloaded (PvWorkspace *self, PvStudy *study, const Load *load)
{
  const PvDocument *old = load->stale->document;
  gboolean stays_saved = !pv_workspace_is_modified (self) && !self->has_document_file;
  g_autoptr (GString) message =
      g_string_new (load->model ? _ ("The model has been located.") : _ ("Reloaded, with your pins."));

  if (!load->options.graph && !load->model && old->graph == old->source->graph
      && g_bytes_equal (old->source->content, study->document->source->content))
    return;
  g_clear_pointer (&self->proposal, pv_proposal_unref);
  pv_study_unref (self->study);
  self->study = pv_study_ref (study);
  if (stays_saved && !load->model)
    pv_workspace_set_saved (self, self->file, FALSE, study->document);
  pv_workspace_edit (self, pv_document_ref (study->document));
  for (guint i = 0; i < load->notes->len; i++)
    pv_text_add_sentence (message, "%s", (char *) load->notes->pdata[i]);
  if (load->model && load->notes->len == 0)
    pv_workspace_confirm (self, message->str);
  else if (!load->options.graph)
    pv_workspace_warn (self, message->str);
}

static void
note_observed_file (PvWorkspace *self, const Load *load)
{
  const char *path = load->file ? g_file_peek_path (load->file) : load->options.observed;

  if (path && g_file_test (path, G_FILE_TEST_IS_REGULAR))
    pv_read_files_add (self->study->document->read_files, path, PV_CONTENT_OTHER);
}

/* A log opened by itself is laid over the graph that is open, if there is one. */
static gboolean
is_for_the_open_graph (PvWorkspace *self, const Load *load)
{
  gboolean is_log_alone = load->study->evidence && load->study->graph->n_nodes == 0;

  return is_log_alone && (self->study->graph->n_nodes > 0 || !load->file);
}

static void
tell_of_failed_load (PvWorkspace *self, const Load *load, const GError *error)
{
  if (load->orphan)
    pv_workspace_warn_printf (self, _ ("The unsaved work could not be recovered: %s"), error->message);
  else if (load->model)
    pv_workspace_warn_printf (self, _ ("The model could not be used: %s"), error->message);
  else if (load->stale)
    pv_workspace_warn_printf (self, _ ("The file could not be reloaded: %s"), error->message);
  else if (load->file || load->options.observed)
    pv_workspace_warn_printf (self, _ ("The file could not be opened: %s"), error->message);
  else
    pv_workspace_warn_printf (self, _ ("A new graph could not be started: %s"), error->message);
}

/* Takes all that is in @load. */
static void
postpone (PvWorkspace *self, Load *load, const GError *error)
{
  if (load->options.python)
    tell_of_failed_load (self, load, error);
  self->postponed = g_memdup2 (load, sizeof *load);
  *load = (Load){ .notes = g_ptr_array_ref (load->notes) };
  pv_workspace_ask_for_python (self, get_location (self->postponed));
}

static void
loaded_cb (gpointer workspace, gpointer data, const GError *error)
{
  PvWorkspace *self = workspace;
  Load *load = data;

  self->loading = NULL;
  if (g_error_matches (error, PV_ERROR, PV_ERROR_NEEDS_PYTHON) && get_location (load) && !load->options.model)
    postpone (self, load, error);
  else if (error)
    tell_of_failed_load (self, load, error);
  else if (load->stale)
    adopt_reloaded (self, load->study, load);
  else if (is_for_the_open_graph (self, load))
    {
      note_observed_file (self, load);
      pv_workspace_observe (self, load->study->evidence->observation);
    }
  else
    adopt (self, g_steal_pointer (&load->study), load);
  pv_workspace_announce_state (self);
}

static void
progress_cb (gpointer workspace, gpointer data)
{
  pv_workspace_emit (workspace, PV_WORKSPACE_PROGRESSED);
}

static void
start_loading (PvWorkspace *self, Load load)
{
  static const PvJobKind kind = {
    .work = load_in_thread,
    .done = loaded_cb,
    .tick = progress_cb,
    .tick_ms = PV_JOB_DEFAULT_TICK_MS,
    .free_data = free_load,
  };

  pv_workspace_stop_loading (self);
  load.notes = g_ptr_array_new_with_free_func (g_free);
  self->loading = pv_job_start (&kind, self, g_memdup2 (&load, sizeof load));
  pv_workspace_announce_state (self);
}

void
pv_workspace_open (PvWorkspace *self, GFile *file, const PvOptions *options)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));
  g_return_if_fail (G_IS_FILE (file));

  start_loading (self, (Load){ .file = g_object_ref (file),
                               .options = options ? pv_options_copy (options) : (PvOptions){ 0 } });
}

void
pv_workspace_open_observation (PvWorkspace *self, GFile *file)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));
  g_return_if_fail (G_IS_FILE (file));

  start_loading (self, (Load){ .options.observed = g_file_get_path (file) });
}

void
pv_workspace_reload (PvWorkspace *self, const char *graph_name)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));

  start_loading (self,
                 (Load){ .stale = pv_study_update (self->study, pv_history_get_current (&self->history)),
                         .options.graph = g_strdup (graph_name) });
}

void
pv_workspace_relocate (PvWorkspace *self, GFile *file)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));
  g_return_if_fail (G_IS_FILE (file));

  start_loading (self,
                 (Load){ .stale = pv_study_update (self->study, pv_history_get_current (&self->history)),
                         .model = g_file_get_path (file) });
}

void
pv_workspace_resume_with_python (PvWorkspace *self, const char *python)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));
  g_return_if_fail (python != NULL);

  g_autofree Load *load = g_steal_pointer (&self->postponed);

  if (!load)
    return;
  g_clear_pointer (&load->notes, g_ptr_array_unref);
  g_free (load->options.python);
  load->options.python = g_strdup (python);
  start_loading (self, *load);
}

void
pv_workspace_recover (PvWorkspace *self, PvRecovery *orphan)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));
  g_return_if_fail (orphan != NULL);

  start_loading (self, (Load){ .orphan = orphan });
}
