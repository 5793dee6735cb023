#include "core/advice/pv-proposal.h"

#include "core/advice/pv-pin-choice.h"
#include "core/cost/pv-search.h"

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

/* The search takes the work of the step as given, but an optimiser may make other work of the new placement.
 * Takes @schedule. */
static PvPrediction *
predict (const PvPinSpace *space, const PvStudy *pinned, PvSchedule *schedule, gboolean has_choices)
{
  const PvStudy *before = space->study;

  if (pinned->optimised->fates)
    {
      pv_schedule_free (schedule);
      schedule = pv_schedule_for_devices (pv_study_get_workload (pinned), pinned->placement->devices);
    }
  if (!has_choices)
    return pv_prediction_new (schedule, NULL);
  return pv_prediction_new (schedule,
                            pv_groups_new (schedule->workload, before->placement->groups, space->allowed));
}

/* Whether the optimiser has turned the gain that a search found into a loss. */
static gboolean
has_backfired (const PvStudy *before, const PvStudy *pinned)
{
  const PvPrediction *without = pv_study_get_prediction (before);
  const PvPrediction *with;

  if (!pinned->optimised->fates)
    return FALSE;
  with = pv_study_get_prediction (pinned);
  if (!without || !with || without->schedule->overflow > 0)
    return FALSE;
  return with->schedule->overflow > 0 || with->schedule->makespan > without->schedule->makespan;
}

static PvStudy *
dup_study_to_search (PvStudy *study)
{
  return study->optimised->fates ? pv_study_with_most_work (study) : pv_study_ref (study);
}

static double
find_lower_bound (const PvStudy *study, const PvPinSpace *space)
{
  g_autoptr (PvGroups) groups =
      pv_groups_new (pv_study_get_workload (study), study->placement->groups, space->allowed);

  return pv_find_lower_bound (groups);
}

/* Takes the pins and the schedule of @choice. */
static PvProposal *
new_proposal (PvStudy *study, const PvPinSpace *space, PvPlacerKind kind, PvPinChoice choice)
{
  g_autoptr (PvDocument) document = pv_study_add_pins (study, choice.pins);
  g_autoptr (PvStudy) pinned = pv_study_update (study, document);
  g_autoptr (PvPrediction) prediction = NULL;
  PvProposal *self = g_atomic_rc_box_new0 (PvProposal);

  if (kind == PV_PLACER_SEARCH && has_backfired (study, pinned))
    {
      g_array_set_size (choice.pins, 0);
      pv_study_unref (pinned);
      pinned = pv_study_ref (study);
    }
  prediction = predict (space, pinned, choice.schedule, kind != PV_PLACER_RULES);

  *self = (PvProposal){
    .kind = kind,
    .before = pv_study_ref (study),
    .after = pv_study_with_prediction (pinned, prediction),
    .pins = choice.pins,
    .lower_bound = find_lower_bound (study, space),
    .n_more_pins = choice.n_more_pins,
    .makespan_with_more = choice.makespan_with_more,
  };
  return self;
}

PvProposal *
pv_propose (PvStudy *study, const PvPlacerOptions *options, PvProgressSink *progress, GError **error)
{
  g_autoptr (PvStudy) searched = NULL;
  g_autoptr (PvPinSpace) space = NULL;
  g_autoptr (PvProposal) self = NULL;

  g_return_val_if_fail (study != NULL && options != NULL, NULL);

  if (!check_study (study, error))
    return NULL;
  searched = dup_study_to_search (study);
  space = pv_pin_space_new (searched, progress, error);
  if (!space)
    return NULL;

  self = new_proposal (study, space, options->kind, pv_choose_pins (space, options, progress));
  if (!pv_progress_sink_report (progress, N_ ("Searching"), 1, error))
    return NULL;
  return g_steal_pointer (&self);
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
