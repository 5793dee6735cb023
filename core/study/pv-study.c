#include "core/study/pv-study.h"

#include <string.h>

#include "core/base/pv-parallel.h"
#include "core/graph/pv-sort.h"
#include "core/study/pv-inputs.h"

#define MAX_NODES_PREDICTED_AT_ONCE 5000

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
static gboolean
has_same_step (const PvStudy *self, const PvStudy *earlier)
{
  if (!earlier || !pv_document_has_same_inputs (earlier->document, self->document))
    return FALSE;
  return earlier->document->targets == self->document->targets
         && pv_settings_get (&earlier->document->settings, PV_SETTING_RUNTIME)
                == pv_settings_get (&self->document->settings, PV_SETTING_RUNTIME);
}

static PvStep *
new_step (const PvDocument *document, const PvTyping *typing, const PvSizes *sizes)
{
  g_autoptr (GArray) targets = resolve_targets (document, typing);
  g_autoptr (GArray) feeds = pv_document_dup_feeds (document, typing, sizes);

  return pv_step_new (typing, targets, feeds);
}

static PvStep *
dup_step (const PvStudy *self, const PvStudy *earlier, const PvSizes *sizes)
{
  if (has_same_step (self, earlier))
    return pv_step_ref (earlier->step);
  return new_step (self->document, self->typing, sizes);
}

static PvShapes *
dup_shapes (const PvStudy *self, const PvStudy *earlier, const PvSizes *sizes)
{
  if (earlier && pv_document_has_same_inputs (earlier->document, self->document))
    return pv_shapes_ref (earlier->shapes);
  return pv_shapes_new (self->typing, self->step->feeds, sizes);
}

static PvShapes *
dup_file_shapes (const PvStudy *self, const PvStudy *earlier, const PvSizes *sizes)
{
  if (earlier && earlier->file_shapes)
    return pv_shapes_ref (earlier->file_shapes);
  if (self->step->feeds->len == 0 && pv_sizes_is_empty (sizes))
    return pv_shapes_ref (self->shapes);
  return pv_shapes_new (self->typing, NULL, NULL);
}

/* A study in the making. */
typedef struct
{
  PvStudy *study;
  const PvStudy *earlier;
  const PvSizes *sizes;
  PvPlacement *placement; /* the placer's own; NULL if all that @earlier has made of it still holds */
} Making;

static gpointer
find_shapes (gpointer data)
{
  const Making *making = data;
  PvStudy *self = making->study;

  self->shapes = dup_shapes (self, making->earlier, making->sizes);
  if (self->framework->placing.needs_file_shapes (self->document))
    self->file_shapes = dup_file_shapes (self, making->earlier, making->sizes);
  return NULL;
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

static gboolean
differs_only_in_pins (const PvStudy *self, const PvStudy *earlier)
{
  return earlier && earlier->step == self->step && earlier->machine == self->machine
         && memcmp (earlier->document->settings.values, self->document->settings.values,
                    sizeof self->document->settings.values)
                == 0;
}

/* A finished study lets the placer start from its placement. */
static gpointer
place (gpointer data)
{
  Making *making = data;
  const PvStudy *self = making->study;
  const PvStudy *earlier = making->earlier;

  if (!is_placed_like (self, earlier))
    making->placement =
        pv_study_place (differs_only_in_pins (self, earlier) ? earlier : self, self->document);
  else if (earlier->step != self->step)
    making->placement = pv_placement_ref ((PvPlacement *) pv_placement_get_original (earlier->placement));
  return NULL;
}

static void
find_step_and_place (PvStudy *self, const PvStudy *earlier)
{
  g_autoptr (PvSizes) sizes = pv_document_dup_sizes (self->document, self->typing);
  Making making = { .study = self, .earlier = earlier, .sizes = sizes };
  gboolean may_overlap = !earlier && self->framework->placing.places_without_shapes;

  self->step = dup_step (self, earlier, sizes);
  pv_parallel_run_both (may_overlap ? self->graph->n_nodes : 0, find_shapes, place, &making);
  if (earlier && !making.placement)
    {
      self->optimised = pv_optimised_ref (earlier->optimised);
      return;
    }
  self->optimised = self->framework->placing.optimise (self, making.placement, 0);
  pv_placement_unref (making.placement);
}

/* Where the optimiser is run only for the costs, the work may change with any pin. */
static gboolean
has_same_work (const PvStudy *self, const PvStudy *earlier)
{
  if (earlier->has_most_work)
    return FALSE;
  if (self->optimised->fates || earlier->workload->is_given)
    return pv_optimised_has_same_work (earlier->optimised, self->optimised);
  return earlier->optimised == self->optimised;
}

static void
share_lazy_stages (PvStudy *self, PvStudy *earlier)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&earlier->lock);
  g_autoptr (GMutexLocker) layers_locker = g_mutex_locker_new (&earlier->layers_lock);

  if (earlier->layers && earlier->step == self->step)
    self->layers = pv_layer_map_ref (earlier->layers);
  if (earlier->workload && has_same_work (self, earlier) && earlier->machine == self->machine
      && earlier->measurements == self->measurements)
    self->workload = pv_workload_ref (earlier->workload);
  if (earlier->prediction && self->workload && earlier->placement == self->placement)
    self->prediction = pv_prediction_ref (earlier->prediction);
  self->is_predicted = self->prediction != NULL;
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
  g_mutex_init (&self->layers_lock);

  find_step_and_place (self, earlier);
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
    share_lazy_stages (self, (PvStudy *) earlier);
  return self;
}

PvStudy *
pv_study_new (PvDocument *document, PvTyping *typing, PvMeasurements *measurements)
{
  g_return_val_if_fail (document->machine != NULL, NULL);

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
  if (!expanded)
    expanded = pv_graph_sort (document->graph, NULL);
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
  copy->is_predicted = TRUE;
  return copy;
}

PvStudy *
pv_study_with_most_work (const PvStudy *self)
{
  PvStudy *copy = pv_study_update (self, self->document);

  g_clear_pointer (&copy->prediction, pv_prediction_unref);
  copy->is_predicted = FALSE;
  g_clear_pointer (&copy->workload, pv_workload_unref);
  copy->has_most_work = TRUE;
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
  g_clear_pointer (&self->layers, pv_layer_map_unref);
  g_mutex_clear (&self->lock);
  g_mutex_clear (&self->layers_lock);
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

static PvOptimised *
dup_optimised_for_costs (const PvStudy *self)
{
  PvPlacement *original = (PvPlacement *) pv_placement_get_original (self->placement);

  if (self->has_most_work)
    return self->framework->placing.optimise (self, original,
                                              PV_OPTIMISE_FOR_COSTS | PV_OPTIMISE_FOR_ANY_DEVICES);
  if (self->optimised->fates)
    return pv_optimised_ref (self->optimised);
  return self->framework->placing.optimise (self, original, PV_OPTIMISE_FOR_COSTS);
}

static PvWorkload *
new_workload (const PvStudy *self)
{
  g_autoptr (PvOptimised) optimised = dup_optimised_for_costs (self);
  g_autoptr (PvLoops) loops = self->framework->placing.find_loops (self->shapes, self->step);
  PvWorkloadSource source = {
    .file = self->document->graph,
    .shapes = self->shapes,
    .optimised = optimised,
    .loops = loops,
    .measurements = self->measurements,
  };

  return pv_workload_new (&source);
}

PvWorkload *
pv_study_get_workload (const PvStudy *self)
{
  PvStudy *cache = (PvStudy *) self;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&cache->lock);

  if (!self->workload)
    cache->workload = new_workload (self);
  return self->workload;
}

const PvPrediction *
pv_study_get_prediction (const PvStudy *self)
{
  PvStudy *cache = (PvStudy *) self;
  PvWorkload *workload = pv_study_get_workload (self);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&cache->lock);

  if (!self->prediction && workload->n_tasks > 0)
    {
      PvSchedule *schedule = pv_schedule_for_devices (workload, self->placement->devices);

      cache->prediction = schedule ? pv_prediction_new (schedule, NULL) : NULL;
    }
  g_atomic_int_set (&cache->is_predicted, TRUE);
  return self->prediction;
}

gboolean
pv_study_is_slow_to_predict (const PvStudy *self)
{
  return self->graph->n_nodes > MAX_NODES_PREDICTED_AT_ONCE && !g_atomic_int_get (&self->is_predicted);
}

const PvLayerMap *
pv_study_get_layers (const PvStudy *self)
{
  PvStudy *cache = (PvStudy *) self;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&cache->layers_lock);

  if (!self->layers)
    cache->layers = pv_layer_map_new (self->typing, self->step);
  return self->layers;
}

PvLayerMap *
pv_document_dup_layers (const PvDocument *document, PvTyping *typing)
{
  g_autoptr (PvSizes) sizes = pv_document_dup_sizes (document, typing);
  g_autoptr (PvStep) step = new_step (document, typing, sizes);

  return pv_layer_map_new (typing, step);
}
