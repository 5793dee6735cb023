#include "core/advice/pv-findings-private.h"
#include "core/base/pv-text.h"

#define LEAST_LIKELY_BYTES 1000

/* Each takes up to four placements of the whole graph. */
#define MAX_COPIES_TRIED 3

/* A share of the step's time. Copies that take less are not worth a word, unless a move is found. */
#define NOTABLE_SHARE_OF_COPIES 0.25

gboolean
pv_copy_is_costly (const PvCopy *copy)
{
  return copy->in_step && !pv_copy_is_free (copy);
}

/* What depends on the inputs' sizes is seldom as small as a scalar or a shape. */
static gint64
weigh (const PvCopy *copy)
{
  return copy->bytes == PV_UNKNOWN ? LEAST_LIKELY_BYTES : copy->bytes;
}

void
pv_copy_cost_add (PvCopyCost *self, const PvCopy *copy, const PvStudy *study)
{
  pv_copy_total_add (&self->total, copy);
  self->time += MAX (pv_copy_predict_time (copy, study), 0);
  if (!self->largest || weigh (copy) > weigh (self->largest))
    self->largest = copy;
}

/* Variables are on parameter servers so that workers can share them, which one worker's graph does not show.
 */
static gboolean
is_server (const PvStudy *study, guint device)
{
  return g_str_equal (pv_device_name_get_job (&study->machine->devices[device].name), "ps");
}

static gboolean
involves_server (const PvStudy *study, const PvCopy *copy)
{
  return is_server (study, copy->from) || is_server (study, copy->to);
}

/* An input has to reach its consumers wherever it is placed, so moving it would gain only on paper. */
static gboolean
is_of_input (const PvStudy *study, const PvCopy *copy)
{
  return pv_typing_has_role (study->typing, pv_copy_get_producer (copy, study), PV_ROLE_INPUT);
}

PvMove *
pv_survey_find_move (const PvSurvey *self, const PvCopy *copy)
{
  g_autoptr (PvMove) best = NULL;

  if (involves_server (self->study, copy))
    return NULL;
  for (PvCopyEnd end = 0; end < PV_N_COPY_ENDS && !g_cancellable_is_cancelled (self->cancellable); end++)
    if (end != PV_COPY_END_PRODUCER || !is_of_input (self->study, copy))
      best = pv_move_choose (best, pv_move_new_for_copy (self->study, copy, end));
  return pv_survey_finds_worthwhile (self, best) ? g_steal_pointer (&best) : NULL;
}

PvFinding *
pv_survey_add_for_copy (PvSurvey *self, PvFindingKind kind, GString *message, const PvCopy *copy,
                        const PvMove *move)
{
  PvFinding *finding;

  if (move)
    {
      g_autofree char *before = pv_prediction_dup_time (self->prediction);
      g_autofree char *after = pv_prediction_dup_time (pv_study_get_prediction (move->difference->after));

      /* Translators: some nodes, a device, and two times. */
      pv_text_add_sentence (message, _ ("With %s on %s, the step would take %s instead of %s."),
                            move->subject, self->study->machine->devices[move->device].label, after, before);
    }

  finding = pv_survey_add (self, kind, g_string_free (message, FALSE));
  finding->copy = pv_copy_get_name (copy, self->study);
  if (move)
    pv_finding_take_pins (finding, move);
  return finding;
}

static void
add_ends (PvFinding *finding, const PvCopy *copy, const PvStudy *study)
{
  g_autoptr (GArray) consumers = pv_copy_list_consumers (copy, study);
  guint producer = pv_copy_get_producer (copy, study);

  g_array_append_val (finding->nodes, producer);
  g_array_append_vals (finding->nodes, consumers->data, consumers->len);
}

static gboolean
is_proposed (const PvSurvey *self, const PvMove *move)
{
  g_autoptr (PvPins) pins = pv_pins_new_from_array (move->pins);

  for (guint i = 0; i < self->findings->len; i++)
    {
      g_autoptr (PvPins) earlier =
          pv_pins_new_from_array (((const PvFinding *) self->findings->pdata[i])->pins);

      if (pv_pins_equal (pins, earlier))
        return TRUE;
    }
  return FALSE;
}

static void
try_copy (PvSurvey *self, const PvCopy *copy)
{
  const PvDevice *devices = self->study->machine->devices;
  g_autoptr (PvMove) move = pv_survey_find_move (self, copy);
  g_autofree char *name = NULL;
  g_autofree char *size = NULL;
  GString *message;

  if (!move || is_proposed (self, move))
    return;

  name = pv_study_dup_short_tensor_name (self->study, copy->tensor);
  size = pv_text_size (copy->bytes);
  message = g_string_new (NULL);
  pv_text_add_sentence (message, _ ("'%s' is copied from %s to %s in every run: %s."), name,
                        devices[copy->from].label, devices[copy->to].label, size);
  add_ends (pv_survey_add_for_copy (self, PV_FINDING_COPY, message, copy, move), copy, self->study);
}

static void
add_unavoidable (PvSurvey *self, const PvCopyCost *cost)
{
  g_autofree char *copies = pv_copy_total_dup_per_run (&cost->total);
  g_autofree char *name = pv_study_dup_short_tensor_name (self->study, cost->largest->tensor);
  g_autofree char *route = pv_copy_dup_route (cost->largest, self->study);
  g_autofree char *size = pv_text_size (cost->largest->bytes);
  GString *message = g_string_new (NULL);

  pv_text_add_sentence (message, _ ("The step makes %s. The largest is '%s', %s, %s."), copies, name, route,
                        size);
  if (is_of_input (self->study, cost->largest))
    pv_text_add_sentence (message, "%s",
                          _ ("It is an input, so only a smaller type or size shortens its copy."));
  else if (involves_server (self->study, cost->largest))
    pv_text_add_sentence (message, "%s",
                          _ ("Parameter servers cost these by design; only a faster network shortens them."));
  else
    pv_text_add_sentence (message, "%s", _ ("Moving either end of it does not help."));
  add_ends (pv_survey_add_for_copy (self, PV_FINDING_COPY, message, cost->largest, NULL), cost->largest,
            self->study);
}

static int
compare_copies (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE ((*(const PvCopy *const *) b)->bytes, (*(const PvCopy *const *) a)->bytes);
}

void
pv_survey_copies (PvSurvey *self)
{
  const GArray *copies = self->study->copies->between;
  g_autofree guint8 *is_told = g_new0 (guint8, copies->len + 1);
  g_autoptr (GPtrArray) others = g_ptr_array_new ();
  PvCopyCost cost = { 0 };
  guint n_before;

  if (self->study->copies->in_step.count == 0)
    return;

  pv_survey_fallbacks (self, is_told);
  for (guint i = 0; i < copies->len; i++)
    if (!is_told[i] && pv_copy_is_costly (pv_copies_get (copies, i)))
      {
        g_ptr_array_add (others, pv_copies_get (copies, i));
        pv_copy_cost_add (&cost, pv_copies_get (copies, i), self->study);
      }
  g_ptr_array_sort (others, compare_copies);

  n_before = self->findings->len;
  for (guint i = 0; i < MIN (others->len, MAX_COPIES_TRIED); i++)
    if (((const PvCopy *) others->pdata[i])->bytes != PV_UNKNOWN)
      try_copy (self, others->pdata[i]);
  if (self->findings->len == n_before && cost.largest
      && cost.time > NOTABLE_SHARE_OF_COPIES * self->prediction->schedule->makespan)
    add_unavoidable (self, &cost);
}
