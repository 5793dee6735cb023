#include "core/advice/pv-proposal.h"

#include "core/advice/pv-chain.h"
#include "core/advice/pv-pin-choice.h"
#include "core/cost/pv-search.h"

/* A smaller gain from releasing the requests of the nodes is not worth a sentence. */
#define LEAST_GAIN_OF_RELEASE 0.05

static gboolean
check_study (const PvStudy *study, GError **error)
{
  if (study->placement->errors->len > 0)
    return pv_fail (
        error, PV_ERROR_RUN,
        _ ("the cost placers start from the rules' placement, so its errors have to be mended first"));
  if (study->machine->n_devices > PV_MAX_SEARCH_DEVICES)
    return pv_fail (error, PV_ERROR_RUN, _ ("the cost placers take up to %d devices, and the machine has %u"),
                    PV_MAX_SEARCH_DEVICES, study->machine->n_devices);
  if (pv_study_get_workload (study)->n_tasks > 0 && !pv_study_get_prediction (study))
    return pv_fail (error, PV_ERROR_RUN,
                    _ ("the rules put a node on a type of device for which it has no time"));
  return TRUE;
}

/* Only a workload's schedule has an order of its own. For a graph, the optimiser may have made other work of
 * the new placement. Takes @schedule, which may be NULL. */
static PvPrediction *
predict (const PvPinSpace *space, const PvStudy *pinned, PvSchedule *schedule, gboolean has_choices)
{
  if (!schedule || !schedule->workload->is_given)
    {
      g_clear_pointer (&schedule, pv_schedule_free);
      schedule = pv_schedule_for_devices (pv_study_get_workload (pinned), pinned->placement->devices);
    }
  if (!has_choices)
    return pv_prediction_new (schedule, NULL);
  return pv_prediction_new (
      schedule, pv_groups_new (schedule->workload, space->study->placement->groups, space->allowed));
}

static double
find_lower_bound (const PvStudy *study, const PvPinSpace *space)
{
  g_autoptr (PvGroups) groups =
      pv_groups_new (pv_study_get_workload (study), study->placement->groups, space->allowed);

  return pv_find_lower_bound (groups);
}

static gboolean
has_whole_layers (const PvStudy *pinned, const PvPinSpace *space)
{
  g_autoptr (PvChain) chain = NULL;

  if (pv_study_get_workload (pinned)->is_given)
    return FALSE;
  chain = pv_chain_new (space, pv_study_get_workload (pinned));
  return chain->n_links > 0
         && pv_chain_count_broken (chain, pv_placement_get_original (pinned->placement)) == 0;
}

/* Takes the pins and the schedule of @choice. */
static PvProposal *
new_proposal (PvStudy *study, const PvPinSpace *space, PvPlacerKind kind, PvPinChoice choice)
{
  g_autoptr (PvDocument) document = pv_study_add_pins (study, choice.pins);
  g_autoptr (PvStudy) pinned = pv_study_update (study, document);
  g_autoptr (PvPrediction) prediction = predict (space, pinned, choice.schedule, kind != PV_PLACER_RULES);
  PvProposal *self = g_atomic_rc_box_new0 (PvProposal);

  *self = (PvProposal){
    .kind = kind,
    .before = pv_study_ref (study),
    .after = pv_study_with_prediction (pinned, prediction),
    .pins = choice.pins,
    .lower_bound = find_lower_bound (study, space),
    .n_more_pins = choice.n_more_pins,
    .makespan_with_more = choice.makespan_with_more,
    .has_whole_layers = has_whole_layers (pinned, space),
  };

  /* The optimiser may spare the new placement some of the work that the bound counts. */
  if (prediction->schedule->overflow == 0)
    self->lower_bound = fmin (self->lower_bound, prediction->schedule->makespan);
  return self;
}

static gboolean
searches_graph (const PvStudy *study, const PvPlacerOptions *options)
{
  const PvWorkload *workload = pv_study_get_workload (study);

  return options->kind == PV_PLACER_SEARCH && !workload->is_given && workload->n_tasks > 0;
}

/* Pins that leave every node of the step without a request. One on the whole graph does not reach into
 * functions. */
static GArray *
list_releasing_pins (const PvStudy *study)
{
  GArray *pins = pv_scopes_new ("", FALSE);
  g_autofree const char **own = pv_requests_new_own (study->graph, study->document->pins);

  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      PvPin pin = { .scope = study->graph->nodes[node]->name, .spec = "" };

      if (own[node][0] && study->step->runs[node] && !pv_graph_is_top_level (study->graph, node))
        g_array_append_val (pins, pin);
    }
  return pins;
}

/* NULL if the rules cannot place @study. */
static GArray *
search_whole_layers (PvStudy *study, PvDeviceSet usable, const PvPlacerOptions *options,
                     GCancellable *cancellable)
{
  PvProgressSink silent = { .cancellable = cancellable };
  g_autoptr (PvPinSpace) space = NULL;

  if (!check_study (study, NULL) || pv_study_get_workload (study)->n_tasks == 0)
    return NULL;
  space = pv_pin_space_new (study, usable, &silent, NULL);
  if (!space)
    return NULL;
  return pv_choose_pins_for_graph (study, space, options, FALSE, &silent).pins;
}

GArray *
pv_split_layers (PvStudy *study, gboolean releases, PvDeviceSet usable, const PvPlacerOptions *options,
                 GCancellable *cancellable)
{
  g_autoptr (GArray) pins = NULL;
  g_autoptr (PvDocument) document = NULL;
  g_autoptr (PvStudy) released = NULL;
  g_autoptr (GArray) further = NULL;

  g_return_val_if_fail (study != NULL && options != NULL, NULL);

  if (!releases)
    return search_whole_layers (study, usable, options, cancellable);

  pins = list_releasing_pins (study);
  document = pv_study_add_pins (study, pins);
  released = pv_study_update (study, document);
  further = search_whole_layers (released, usable, options, cancellable);
  if (!further)
    return NULL;
  return g_array_append_vals (g_steal_pointer (&pins), further->data, further->len);
}

static void
weigh_release (PvProposal *self, PvDeviceSet usable, const PvPlacerOptions *options,
               GCancellable *cancellable)
{
  const PvSchedule *held = pv_study_get_prediction (self->after)->schedule;
  g_autoptr (GArray) pins = NULL;
  g_autoptr (PvDocument) document = NULL;
  g_autoptr (PvStudy) released = NULL;
  const PvSchedule *unheld;

  if (pv_proposal_count_requests (self) == 0)
    return;
  pins = pv_split_layers (self->before, TRUE, usable, options, cancellable);
  if (!pins)
    return;

  document = pv_study_add_pins (self->before, pins);
  released = pv_study_update (self->before, document);
  unheld = pv_study_get_prediction (released)->schedule;
  if (unheld->overflow == 0
      && (held->overflow > 0 || unheld->makespan < (1 - LEAST_GAIN_OF_RELEASE) * held->makespan))
    self->makespan_if_released = unheld->makespan;
}

/* Whether the rules' placement does not fit, and the proposal does not either, or only with layers on a CPU.
 */
static gboolean
lacks_gpu_memory (const PvProposal *self)
{
  const PvLayerMap *layers = pv_study_get_layers (self->before);
  g_autofree guint *devices = pv_proposal_dup_layer_devices (self);

  if (pv_study_get_prediction (self->after)->schedule->overflow > 0)
    return TRUE;
  if (pv_study_get_prediction (self->before)->schedule->overflow == 0)
    return FALSE;
  for (guint link = 0; link < layers->n_links; link++)
    if (!pv_device_is_gpu (&self->before->machine->devices[devices[link]]))
      return TRUE;
  return !self->has_whole_layers;
}

static PvProposal *
propose_for_graph (PvStudy *study, const PvPinSpace *space, const PvPlacerOptions *options,
                   PvProgressSink *progress)
{
  GCancellable *cancellable = progress ? progress->cancellable : NULL;
  PvPinChoice choice =
      pv_choose_pins_for_graph (study, space, options, !options->keeps_layers_whole, progress);
  PvProposal *self = new_proposal (study, space, options->kind, choice);

  weigh_release (self, space->usable, options, cancellable);
  if (self->makespan_if_released == 0 && lacks_gpu_memory (self))
    self->overflows_gpus = pv_fit_find (&self->fit, study, space, cancellable);
  return self;
}

PvProposal *
pv_propose (PvStudy *study, const PvPlacerOptions *options, PvProgressSink *progress, GError **error)
{
  g_autoptr (PvStudy) searched = NULL;
  g_autoptr (PvPinSpace) space = NULL;
  g_autoptr (PvProposal) self = NULL;
  PvDeviceSet usable;

  g_return_val_if_fail (study != NULL && options != NULL, NULL);

  if (!check_study (study, error) || !pv_placer_options_find_usable (options, study->machine, &usable, error))
    return NULL;
  searched = pv_study_with_most_work (study);
  space = pv_pin_space_new (searched, usable, progress, error);
  if (!space)
    return NULL;

  if (searches_graph (study, options))
    self = propose_for_graph (study, space, options, progress);
  else
    self = new_proposal (study, space, options->kind, pv_choose_pins (space, options, progress));
  if (!pv_progress_sink_report (progress, N_ ("Searching"), 1, error))
    return NULL;
  return g_steal_pointer (&self);
}

guint
pv_proposal_count_requests (const PvProposal *self)
{
  const PvStudy *study = self->before;
  guint n_asking = 0;

  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (study->step->runs[node] && study->placement->requests[node][0]
        && pv_typing_is_listed (study->typing, node))
      n_asking++;
  return n_asking;
}

PvProposal *
pv_proposal_ref (PvProposal *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvProposal *self = data;

  g_array_unref (self->pins);
  pv_study_unref (self->after);
  pv_study_unref (self->before);
}

void
pv_proposal_unref (PvProposal *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

PvDocument *
pv_proposal_withdraw (const PvProposal *self, const PvDocument *edited)
{
  PvDocument *document;

  if (edited->pins != self->after->document->pins)
    return NULL;
  document = pv_document_copy (edited);
  pv_document_share_pins (document, self->before->document->pins);
  return document;
}
