#include "core/study/pv-open.h"

#include <string.h>

#include "core/base/pv-file.h"
#include "core/base/pv-text.h"
#include "core/document/pv-document-json.h"
#include "core/document/pv-source-find.h"
#include "core/formats/pv-graph-readers.h"
#include "core/run/pv-hardware.h"

#define MAX_NAMES_LISTED 6
#define PROGRESS_AT_TYPING 0.8
#define PROGRESS_AT_PLACING 0.9

typedef struct
{
  const char *location; /* these two are NULL unless it is a file */
  const char *path;
  const char *name;
  GBytes *content;
  const PvOptions *options;
  GPtrArray *notes; /* of the reader, which are yet to get the name */
  PvProgressSink *progress;
} Opening;

static PvDocument *
read_json (const Opening *self, GError **error)
{
  g_autoptr (json_t) json = pv_json_load (self->content, error);
  PvDocumentReading reading = { .path = self->path, .discover = pv_hardware_discover, .notes = self->notes };

  if (!json)
    return NULL;
  for (guint i = 0; pv_framework_get (i); i++)
    {
      const PvFrameworkReading *reader = &pv_framework_get (i)->reading;

      if (reader->sniff_json && reader->sniff_json (json))
        return reader->read_json (json, self->notes, error);
    }
  return pv_document_from_json (json, &reading, error);
}

/* Another model brings its own graph, since the document's would not suit its weights. */
static gboolean
relocate (PvDocument *document, const char *location, GPtrArray *notes, PvProgressSink *progress,
          GError **error)
{
  const PvSource *old = document->source;
  g_autofree char *shown = g_filename_display_name (location);
  g_autoptr (PvSource) source = NULL;

  if (!old)
    return pv_fail (error, PV_ERROR_USAGE, _ ("this graph came from no model, so there is none to locate"));

  source = pv_source_find_at (old, document->graph, location, notes);
  if (source)
    {
      pv_document_take_source (document, g_steal_pointer (&source));
      return TRUE;
    }

  source = pv_source_read (location, NULL, notes, progress, error);
  if (!source)
    return FALSE;
  pv_document_set_source (document, source, pv_source_find_signature (old, document->targets));
  g_ptr_array_add (
      notes,
      g_strdup_printf (
          _ ("%s is another model, so its graph takes the place of the document's. The pins stay."), shown));
  return TRUE;
}

static void
note_other_graphs (const PvSource *source, GPtrArray *notes)
{
  g_autoptr (GPtrArray) others = g_ptr_array_new ();
  g_autofree char *list = NULL;

  for (guint i = 1; source->graph_names && source->graph_names[i]; i++)
    g_ptr_array_add (others, source->graph_names[i]);
  list = pv_text_list (others, MAX_NAMES_LISTED);
  if (others->len > 0)
    g_ptr_array_add (notes, g_strdup_printf (_ ("it holds several graphs. This is %s; there is also %s."),
                                             source->graph_name, list));
}

static PvDocument *
read_graph (const Opening *self, GError **error)
{
  g_autoptr (PvSource) source = pv_source_new (self->location, self->path, self->content,
                                               self->options->graph, self->notes, self->progress, error);
  PvDocument *document;

  if (!source)
    return NULL;
  document = pv_document_new (NULL);
  pv_document_set_source (document, source, pv_source_get_usual_signature (source));
  pv_settings_choose (&document->settings, document->graph, source);
  if (!self->options->graph)
    note_other_graphs (source, self->notes);
  return document;
}

PvObservation *
pv_observation_read (GBytes *content, const char *title, GError **error)
{
  return pv_framework_find_observer (content)->reading.read_observation (content, title, error);
}

/* @failure is why the content is no graph. That error stands, unless the content is marked as a trace: then
 * the trace's own reader gives the better account. */
static PvObservation *
read_as_observation (const Opening *self, const GError *failure, GError **error)
{
  g_autofree char *title = g_path_get_basename (self->name);
  PvObservation *observation = NULL;

  if (g_error_matches (failure, PV_ERROR, PV_ERROR_FILE)
      && pv_framework_find_reader (self->content) == pv_framework_get_default ())
    {
      if (pv_framework_find_observer (self->content)->reading.sniff_observation (self->content))
        return pv_observation_read (self->content, title, error);
      observation = pv_observation_read (self->content, title, NULL);
    }
  if (!observation)
    g_propagate_error (error, g_error_copy (failure));
  return observation;
}

/* A log has no mark of its own, so it is what is left when nothing else fits. */
static PvDocument *
read_document (const Opening *self, PvObservation **observation, GError **error)
{
  g_autoptr (GError) failure = NULL;
  gboolean is_json = !pv_graph_reader_find (self->content) && pv_json_sniff (self->content);
  PvDocument *document;

  if (!pv_source_check_content (self->content, self->name, error))
    return NULL;
  if (is_json)
    document = read_json (self, &failure);
  else
    document = read_graph (self, &failure);
  if (document)
    return document;

  *observation = read_as_observation (self, failure, error);
  if (!*observation)
    return NULL;
  g_ptr_array_set_size (self->notes, 0);
  return pv_document_new (NULL);
}

static PvTyping *
type_graph (const PvDocument *document, GPtrArray *notes, PvProgressSink *progress, GError **error)
{
  g_autoptr (PvGraph) expanded = NULL;
  g_autoptr (PvTyping) typing = NULL;

  if (!pv_progress_sink_report (progress, N_ ("Finding kernels"), PROGRESS_AT_TYPING, error))
    return NULL;
  expanded = pv_graph_get_framework (document->graph)->placing.expand (document->graph, notes, error);
  if (!expanded)
    return NULL;
  typing = pv_typing_new (expanded);

  /* A document may be unfinished. */
  if (!document->was_saved && !pv_typing_check_ports (typing, error))
    return NULL;
  if (!pv_progress_sink_report (progress, N_ ("Placing"), PROGRESS_AT_PLACING, error))
    return NULL;
  return g_steal_pointer (&typing);
}

PvObservation *
pv_open_observation (const char *location, GError **error)
{
  g_autofree char *path = NULL;
  g_autofree char *title = g_path_get_basename (location);
  g_autoptr (GBytes) content = pv_framework_locate_and_read (location, &path, error);
  PvObservation *observation;

  if (!content)
    return NULL;
  observation = pv_observation_read (content, title, error);
  if (!observation)
    pv_file_blame (path, error);
  return observation;
}

static void
note_files_of_options (const PvOptions *options, PvReadFiles *read_files)
{
  if (options->machine && pv_file_has_extension (options->machine, ".json"))
    pv_read_files_add (read_files, options->machine, PV_CONTENT_MACHINE);
  if (options->observed && g_file_test (options->observed, G_FILE_TEST_IS_REGULAR))
    pv_read_files_add (read_files, options->observed, PV_CONTENT_OTHER);
  for (GStrv feed = options->feeds; feed && *feed; feed++)
    {
      const char *equals = strchr (*feed, '=');

      if (equals)
        pv_read_files_add (read_files, equals + 1, PV_CONTENT_TENSOR);
    }
}

/* @observation, which may be NULL, is what the file itself held. That of --observed takes its place. */
static PvStudy *
finish (const PvOptions *options, PvDocument *document, PvTyping *typing, PvObservation *observation,
        GPtrArray *notes, GError **error)
{
  g_autoptr (PvObservation) named = NULL;

  if (options->observed)
    {
      named = pv_open_observation (options->observed, error);
      if (!named)
        return NULL;
    }
  note_files_of_options (options, document->read_files);
  return pv_options_apply (options, document, typing, named ? named : observation, notes, error);
}

/* What was said of the place where the document looked for its model no longer holds. */
static void
withdraw_notes_on (const PvSource *old, GPtrArray *notes)
{
  const char *said = old->caution ? old->caution : old->loss;

  if (!said)
    return;
  for (guint i = notes->len; i > 0; i--)
    if (strstr (said, notes->pdata[i - 1]))
      g_ptr_array_remove_index (notes, i - 1);
}

static gboolean
apply_model_option (const Opening *self, PvDocument *document, GError **error)
{
  if (!self->options->model)
    return TRUE;
  if (!document->was_saved)
    return pv_fail (error, PV_ERROR_USAGE, _ ("--model goes with a document, which this is not"));

  if (document->source)
    withdraw_notes_on (document->source, self->notes);
  return relocate (document, self->options->model, self->notes, self->progress, error);
}

/* The model of a document may only seem lost, because its file has to go through Python again. */
static gboolean
convert_lost_model (const Opening *self, PvDocument *document, GError **error)
{
  const PvSource *lost = document->source;
  const char *location;
  PvSource *found;

  if (!self->options->python || !lost || !lost->loss)
    return TRUE;
  location = lost->nearby && g_file_test (lost->nearby, G_FILE_TEST_EXISTS) ? lost->nearby : lost->location;
  if (!pv_framework_convert (location, self->options->python, self->progress, error))
    return FALSE;

  found = pv_source_find_at (lost, document->graph, location, self->notes);
  if (found)
    {
      withdraw_notes_on (lost, self->notes);
      pv_document_take_source (document, found);
    }
  return TRUE;
}

/* Sets @observation if the content is a log or a trace, and the document is then empty. */
static PvDocument *
load_document (const Opening *self, PvObservation **observation, GError **error)
{
  g_autoptr (PvDocument) document = read_document (self, observation, error);

  if (!document)
    return NULL;
  if (!apply_model_option (self, document, error) || !convert_lost_model (self, document, error))
    return NULL;

  /* A source has entered its own file already. */
  if (self->path && document->was_saved)
    pv_read_files_add (document->read_files, self->path, PV_CONTENT_DOCUMENT);
  else if (self->path && !document->source)
    pv_read_files_add (document->read_files, self->path, PV_CONTENT_OTHER);
  return g_steal_pointer (&document);
}

static PvStudy *
open_content (Opening self, GPtrArray *notes, GError **error)
{
  g_autoptr (GPtrArray) notes_of_reader = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (PvObservation) observation = NULL;
  g_autoptr (PvDocument) document = NULL;
  g_autoptr (PvTyping) typing = NULL;

  self.notes = notes_of_reader;
  document = load_document (&self, &observation, error);
  for (guint i = 0; i < notes_of_reader->len; i++)
    g_ptr_array_add (notes, g_strdup_printf ("%s: %s", self.name, (char *) notes_of_reader->pdata[i]));
  if (!document)
    {
      pv_file_blame (self.name, error);
      return NULL;
    }

  typing = type_graph (document, notes, self.progress, error);
  if (!typing)
    {
      pv_file_blame (self.name, error);
      return NULL;
    }
  return finish (self.options, document, typing, observation, notes, error);
}

PvStudy *
pv_open_bytes (GBytes *content, const char *name, const PvOptions *options, GPtrArray *notes,
               PvProgressSink *progress, GError **error)
{
  Opening opening = { .name = name, .content = content, .options = options, .progress = progress };

  g_return_val_if_fail (content != NULL && name != NULL && options != NULL, NULL);

  return open_content (opening, notes, error);
}

PvStudy *
pv_open_file (const char *location, const PvOptions *options, GPtrArray *notes, PvProgressSink *progress,
              GError **error)
{
  g_autofree char *path = NULL;
  g_autoptr (GBytes) content = NULL;
  Opening opening = { .location = location, .options = options, .progress = progress };

  g_return_val_if_fail (location != NULL && options != NULL, NULL);

  if (!pv_framework_convert (location, options->python, progress, error)
      || !pv_framework_convert (options->model, options->python, progress, error))
    return NULL;
  if (!pv_progress_sink_report (progress, N_ ("Reading the file"), 0, error))
    return NULL;
  content = pv_framework_locate_and_read (location, &path, error);
  if (!content)
    return NULL;

  opening.path = path;
  opening.name = g_file_test (location, G_FILE_TEST_IS_DIR) ? path : location;
  opening.content = content;
  return open_content (opening, notes, error);
}

const char *
pv_open_get_patterns (void)
{
  g_autoptr (GString) patterns = g_string_new ("*" PV_DOCUMENT_EXTENSION " *.json");

  for (guint i = 0; pv_framework_get (i); i++)
    if (!strstr (patterns->str, pv_framework_get (i)->reading.patterns))
      g_string_append_printf (patterns, " %s", pv_framework_get (i)->reading.patterns);
  for (const PvGraphReader *reader = pv_graph_readers; reader->patterns; reader++)
    g_string_append_printf (patterns, " %s", reader->patterns);
  return g_intern_string (patterns->str);
}

PvStudy *
pv_open_empty (const PvOptions *options, GPtrArray *notes, GError **error)
{
  g_autoptr (PvDocument) document = pv_document_new (NULL);
  g_autoptr (PvTyping) typing = pv_typing_new (document->graph);

  return finish (options, document, typing, NULL, notes, error);
}

PvStudy *
pv_study_with_source (const PvStudy *study, PvSource *source, GPtrArray *notes, PvProgressSink *progress,
                      GError **error)
{
  const char *signature = pv_source_find_signature (study->document->source, study->document->targets);
  g_autoptr (PvDocument) document = pv_document_copy (study->document);
  g_autoptr (PvTyping) typing = NULL;
  g_autoptr (PvStudy) reloaded = NULL;

  pv_document_set_source (document, source, signature);
  typing = type_graph (document, notes, progress, error);
  if (!typing)
    {
      pv_file_blame (source->location, error);
      return NULL;
    }
  pv_pins_note_strays (document->pins, typing->graph, notes);
  reloaded = pv_study_new (document, typing, study->measurements);
  if (study->evidence)
    return pv_study_with_observation (reloaded, study->evidence->observation);
  return g_steal_pointer (&reloaded);
}

PvStudy *
pv_reload (const PvStudy *study, const char *graph_name, GPtrArray *notes, PvProgressSink *progress,
           GError **error)
{
  const PvSource *old = study->document->source;
  g_autoptr (PvSource) source = NULL;

  g_return_val_if_fail (old != NULL, NULL);

  source = pv_source_read_again (old, graph_name ? graph_name : old->graph_name, notes, progress, error);
  if (!source)
    return NULL;
  return pv_study_with_source (study, source, notes, progress, error);
}

PvStudy *
pv_relocate (const PvStudy *study, const char *location, GPtrArray *notes, PvProgressSink *progress,
             GError **error)
{
  g_autoptr (PvDocument) document = pv_document_copy (study->document);

  if (!relocate (document, location, notes, progress, error))
    return NULL;
  if (document->graph == study->document->graph)
    return pv_study_update (study, document);
  return pv_study_with_source (study, document->source, notes, progress, error);
}

PvStudy *
pv_open_like (const char *location, const PvStudy *like, PvProgressSink *progress, GError **error)
{
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (PvStudy) study = pv_open_file (location, &(PvOptions){ 0 }, notes, progress, error);
  g_autoptr (PvDocument) document = NULL;

  if (!study || study->document->was_saved)
    return g_steal_pointer (&study);
  if (pv_study_has_only_evidence (study))
    {
      g_set_error (error, PV_ERROR, PV_ERROR_FILE, _ ("it is a log, and no graph"));
      pv_file_blame (location, error);
      return NULL;
    }

  document = pv_document_copy (study->document);
  pv_document_take_machine (document, pv_machine_ref (like->document->machine));
  pv_document_share_pins (document, like->document->pins);
  if (study->framework == like->framework)
    document->settings = like->document->settings;
  pv_document_share_sizes (document, like->document);
  return pv_study_update (study, document);
}
