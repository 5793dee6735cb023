#include "core/study/pv-study.h"

#include "core/graph/pv-sort.h"
#include "core/study/pv-inputs.h"

static GArray *
resolve_targets (const PvDocument *document, const PvTyping *typing)
{
  GArray *targets;
  PvEndpoint target;

  if (document->targets->len == 0)
    return pv_graph_get_framework (document->graph)->placing.list_default_targets (document, typing);

  targets = g_array_new (FALSE, FALSE, sizeof (PvEndpoint));
  for (guint i = 0; i < document->targets->len; i++)
    if (pv_typing_find_tensor (typing, document->targets->pdata[i], &target, NULL))
      g_array_append_val (targets, target);
  return targets;
}

/* Here and in the stages below, @earlier is NULL or has the same typing. */
static void
find_step_and_shapes (PvStudy *self, const PvStudy *earlier)
{
  const PvDocument *document = self->document;
  gboolean has_same_inputs = earlier && pv_document_has_same_inputs (earlier->document, document);
  g_autoptr (PvSizes) sizes = pv_document_dup_sizes (document, self->typing);

  if (has_same_inputs && earlier->document->targets == document->targets
      && pv_settings_get (&earlier->document->settings, PV_SETTING_RUNTIME)
             == pv_settings_get (&document->settings, PV_SETTING_RUNTIME))
    self->step = pv_step_ref (earlier->step);
  else
    {
      g_autoptr (GArray) targets = resolve_targets (document, self->typing);
      g_autoptr (GArray) feeds = pv_document_dup_feeds (document, self->typing, sizes);

      self->step = pv_step_new (self->typing, targets, feeds);
    }
  if (has_same_inputs)
    self->shapes = pv_shapes_ref (earlier->shapes);
  else
    self->shapes = pv_shapes_new (self->typing, self->step->feeds, sizes);

  if (!self->framework->placing.needs_file_shapes (document))
    return;
  if (earlier && earlier->file_shapes)
    self->file_shapes = pv_shapes_ref (earlier->file_shapes);
  else if (self->step->feeds->len == 0 && pv_sizes_is_empty (sizes))
    self->file_shapes = pv_shapes_ref (self->shapes);
  else
    self->file_shapes = pv_shapes_new (self->typing, NULL, NULL);
}

PvPlacement *
pv_study_place (const PvStudy *self, const PvDocument *document)
{
  return self->framework->placing.place (self, document);
}

static gboolean
is_placed_like (const PvStudy *self, const PvStudy *earlier)
{
  if (!earlier || !pv_document_places_alike (earlier->document, self->document))
    return FALSE;
  return earlier->step == self->step || self->framework->placing.is_placed_by (self, earlier->placement);
}

static void
place_and_optimise (PvStudy *self, const PvStudy *earlier)
{
  gboolean is_placed = is_placed_like (self, earlier);
  g_autoptr (PvPlacement) placement = NULL;

  if (is_placed && earlier->step == self->step)
    {
      self->optimised = pv_optimised_ref (earlier->optimised);
      return;
    }

  if (is_placed)
    placement = pv_placement_ref ((PvPlacement *) pv_placement_get_original (earlier->placement));
  else
    placement = pv_study_place (self, self->document);
  self->optimised = self->framework->placing.optimise (self, placement, FALSE);
}

static void
share_costs (PvStudy *self, PvStudy *earlier)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&earlier->lock);

  if (earlier->workload && pv_optimised_has_same_work (earlier->optimised, self->optimised)
      && earlier->machine == self->machine && earlier->measurements == self->measurements)
    self->workload = pv_workload_ref (earlier->workload);
  if (earlier->prediction && self->workload && earlier->placement == self->placement)
    self->prediction = pv_prediction_ref (earlier->prediction);
}

static void
observe (PvStudy *self, PvObservation *observation, const PvStudy *earlier)
{
  gboolean is_known = earlier && earlier->evidence && earlier->evidence->observation == observation;
  PvMeasurements *measurements = NULL;

  self->evidence =
      is_known ? pv_evidence_ref (earlier->evidence) : pv_evidence_new (observation, self->typing);
  if (!is_known || self->measurements->step != self->step)
    measurements =
        pv_evidence_dup_measurements (self->evidence, self->measurements, self->shapes, self->step);
  if (measurements)
    {
      pv_measurements_unref (self->measurements);
      self->measurements = measurements;
    }
}

static PvObservation *
get_observation (const PvStudy *self)
{
  return self->evidence ? self->evidence->observation : NULL;
}

/* @earlier, unless NULL, has the same typing. */
static PvStudy *
run_stages (PvDocument *document, PvTyping *typing, PvMeasurements *measurements, PvObservation *observation,
            const PvStudy *earlier)
{
  PvStudy *self = g_atomic_rc_box_new0 (PvStudy);

  self->document = pv_document_ref (document);
  self->framework = pv_graph_get_framework (document->graph);
  self->graph = typing->graph;
  self->machine = document->machine;
  self->typing = pv_typing_ref (typing);
  self->measurements = pv_measurements_ref (measurements);
  g_mutex_init (&self->lock);

  find_step_and_shapes (self, earlier);
  place_and_optimise (self, earlier);
  self->placement = self->optimised->placement;
  if (earlier && earlier->optimised == self->optimised)
    {
      self->copies = pv_copies_ref (earlier->copies);
      self->hazards = g_array_ref (earlier->hazards);
    }
  else
    {
      self->copies = pv_copies_new (self->optimised, self->shapes);
      self->hazards = self->framework->placing.list_hazards (self->optimised, self->copies);
    }
  if (observation)
    observe (self, observation, earlier);
  if (earlier)
    share_costs (self, (PvStudy *) earlier);
  return self;
}

PvStudy *
pv_study_new (PvDocument *document, PvTyping *typing, PvMeasurements *measurements)
{
  return run_stages (document, typing, measurements, NULL, NULL);
}

PvStudy *
pv_study_update (const PvStudy *previous, PvDocument *document)
{
  g_autoptr (PvGraph) expanded = NULL;
  g_autoptr (PvTyping) typing = NULL;

  if (previous->document->graph == document->graph)
    return run_stages (document, previous->typing, previous->measurements, get_observation (previous),
                       previous);

  /* A document's graph has no cycles, but an edit can take its calls past a limit. */
  expanded = pv_graph_get_framework (document->graph)->placing.expand (document->graph, NULL, NULL);
  expanded = expanded ? expanded : pv_graph_sort (document->graph, NULL);
  typing = pv_typing_new (expanded);
  return run_stages (document, typing, previous->measurements, get_observation (previous), NULL);
}

PvStudy *
pv_study_with_measurements (const PvStudy *self, PvMeasurements *measurements)
{
  return run_stages (self->document, self->typing, measurements, get_observation (self), self);
}

PvStudy *
pv_study_with_observation (const PvStudy *self, PvObservation *observation)
{
  g_autoptr (PvMeasurements) measurements = pv_measurements_new (self->measurements);

  if (self->evidence)
    pv_measurements_forget_times (measurements);
  return run_stages (self->document, self->typing, measurements, observation, self);
}

PvStudy *
pv_study_with_prediction (const PvStudy *self, PvPrediction *prediction)
{
  PvStudy *copy = pv_study_update (self, self->document);

  g_clear_pointer (&copy->prediction, pv_prediction_unref);
  copy->prediction = pv_prediction_ref (prediction);
  return copy;
}

PvStudy *
pv_study_with_most_work (const PvStudy *self)
{
  PvStudy *copy;

  g_return_val_if_fail (self->optimised->fates != NULL, NULL);

  copy = pv_study_update (self, self->document);
  g_clear_pointer (&copy->prediction, pv_prediction_unref);
  g_clear_pointer (&copy->workload, pv_workload_unref);
  pv_copies_unref (copy->copies);
  pv_optimised_unref (copy->optimised);
  copy->optimised = self->framework->placing.optimise (
      self, (PvPlacement *) pv_placement_get_original (self->placement), TRUE);
  copy->placement = copy->optimised->placement;
  copy->copies = pv_copies_new (copy->optimised, copy->shapes);
  return copy;
}

PvStudy *
pv_study_ref (PvStudy *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvStudy *self = data;

  g_clear_pointer (&self->prediction, pv_prediction_unref);
  g_clear_pointer (&self->workload, pv_workload_unref);
  g_mutex_clear (&self->lock);
  g_clear_pointer (&self->evidence, pv_evidence_unref);
  pv_measurements_unref (self->measurements);
  g_array_unref (self->hazards);
  pv_copies_unref (self->copies);
  pv_optimised_unref (self->optimised);
  g_clear_pointer (&self->file_shapes, pv_shapes_unref);
  pv_shapes_unref (self->shapes);
  pv_step_unref (self->step);
  pv_typing_unref (self->typing);
  pv_document_unref (self->document);
}

void
pv_study_unref (PvStudy *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

PvWorkload *
pv_study_get_workload (const PvStudy *self)
{
  PvStudy *cache = (PvStudy *) self;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&cache->lock);

  if (!self->workload)
    cache->workload =
        pv_workload_new (self->document->graph, self->shapes, self->optimised, self->measurements);
  return self->workload;
}

const PvPrediction *
pv_study_get_prediction (const PvStudy *self)
{
  PvStudy *cache = (PvStudy *) self;
  PvWorkload *workload = pv_study_get_workload (self);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&cache->lock);
  PvSchedule *schedule = self->prediction || workload->n_tasks == 0
                             ? NULL
                             : pv_schedule_for_devices (workload, self->placement->devices);

  if (schedule)
    cache->prediction = pv_prediction_new (schedule, NULL);
  return self->prediction;
}

char *
pv_study_dup_reason (const PvStudy *self, guint node)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&((PvStudy *) self)->lock);
  char *alternatives = self->prediction ? pv_prediction_dup_alternatives (self->prediction, node) : NULL;
  g_autofree char *reason =
      alternatives ? alternatives : self->placement->explainer->dup_reason (self->placement, node);
  g_autofree char *fate = pv_optimised_describe_fate (self->optimised, node);

  return g_strjoin (" ", reason, fate, NULL);
}

const PvFunctionDef *
pv_study_find_function (const PvStudy *self, const char *name)
{
  const PvGraph *graph = self->graph;
  g_autofree char *scope = g_strdup (name);
  guint node = pv_graph_find (graph, name);
  const PvFunctionDef *function = NULL;

  if (!graph->expansion)
    return NULL;
  if (node != PV_NONE)
    return pv_graph_is_helper (graph, node) ? g_hash_table_lookup (graph->expansion->bodies, name)
                                            : pv_graph_get_lineage (graph, node)->function;
  for (char *slash; !function && (slash = strrchr (scope, '/'));)
    {
      *slash = '\0';
      function = g_hash_table_lookup (graph->expansion->bodies, scope);
    }
  return function;
}

char *
pv_study_dup_shared_function_note (const PvStudy *self, const char *name)
{
  const PvFunctionDef *function = pv_study_find_function (self, name);
  g_autoptr (GList) called = function ? g_hash_table_get_values (self->graph->expansion->bodies) : NULL;
  guint n_callers = 0;

  for (const GList *item = called; item; item = item->next)
    n_callers += item->data == function;
  return n_callers > 1 ? g_strdup_printf (
             _ ("Its function has %u callers, and a pin in it affects them all."), n_callers)
                       : NULL;
}

char *
pv_study_dup_summary (const PvStudy *self)
{
  guint n_nodes = pv_graph_count_shown_nodes (self->graph);
  g_autofree char *in_step = pv_copy_total_to_string (&self->copies->in_step);
  guint n_errors = self->placement->errors->len;
  GString *text = g_string_new (NULL);

  g_string_append_printf (text, ngettext ("%u node", "%u nodes", n_nodes), n_nodes);
  g_string_append_printf (text, _ ("  ·  in the step: %s"), in_step);
  if (self->copies->outside.count > 0)
    g_string_append_printf (text, _ ("  ·  %u outside it"), self->copies->outside.count);
  if (n_errors > 0)
    g_string_append_printf (text, ngettext ("  ·  %u placement error", "  ·  %u placement errors", n_errors),
                            n_errors);
  return g_string_free (text, FALSE);
}

gboolean
pv_study_is_target (const PvStudy *self, guint node)
{
  for (guint i = 0; i < self->step->targets->len; i++)
    if (g_array_index (self->step->targets, PvEndpoint, i).node == node)
      return TRUE;
  return FALSE;
}

static char *
dup_target_name (const PvStudy *self, guint node)
{
  return pv_graph_dup_tensor_name (
      self->graph, (PvEndpoint){ node, self->typing->node_types[node].n_outputs ? 0 : PV_CONTROL });
}

PvDocument *
pv_study_set_target (const PvStudy *self, guint node, gboolean is_target)
{
  PvDocument *document = pv_document_copy (self->document);

  pv_document_take_targets (document, g_ptr_array_new_with_free_func (g_free));
  for (guint i = 0; i < self->step->targets->len; i++)
    if (g_array_index (self->step->targets, PvEndpoint, i).node != node)
      g_ptr_array_add (
          document->targets,
          pv_graph_dup_tensor_name (self->graph, g_array_index (self->step->targets, PvEndpoint, i)));
  if (is_target)
    g_ptr_array_add (document->targets, dup_target_name (self, node));
  return document;
}

PvStudy *
pv_study_with_target (const PvStudy *self, guint node)
{
  g_autoptr (PvDocument) document = pv_document_copy (self->document);

  pv_document_take_targets (document, g_ptr_array_new_with_free_func (g_free));
  g_ptr_array_add (document->targets, dup_target_name (self, node));
  return pv_study_update (self, document);
}
