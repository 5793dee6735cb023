#include "core/advice/pv-findings-private.h"
#include "core/advice/pv-pin-space.h"
#include "core/base/pv-text.h"
#include "core/study/pv-open-inputs.h"

/* The predictions cannot tell a smaller share of the step from nothing. */
#define LEAST_GAIN 0.03

static const struct
{
  const char *key;
  const char *title;
} kinds[PV_N_FINDING_KINDS] = {
  [PV_FINDING_UNPLACED] = { .key = "unplaced", .title = N_ ("It cannot be placed") },
  [PV_FINDING_MEMORY] = { .key = "memory", .title = N_ ("Too little memory") },
  [PV_FINDING_UNKNOWN_SIZE] = { .key = "unknown_size", .title = N_ ("A size is unknown") },
  [PV_FINDING_FALLBACK] = { .key = "fallback", .title = N_ ("A fallback to the CPU") },
  [PV_FINDING_COPY] = { .key = "copy", .title = N_ ("Costly copies") },
  [PV_FINDING_IDLE_GPU] = { .key = "idle_gpu", .title = N_ ("An idle GPU") },
  [PV_FINDING_FASTER] = { .key = "faster", .title = N_ ("A faster placement") },
  [PV_FINDING_ALL_WELL] = { .key = "all_is_well", .title = N_ ("All is well") },
};

const char *
pv_finding_kind_get_key (PvFindingKind kind)
{
  g_return_val_if_fail (kind < PV_N_FINDING_KINDS, NULL);

  return kinds[kind].key;
}

const char *
pv_finding_kind_get_title (PvFindingKind kind)
{
  g_return_val_if_fail (kind < PV_N_FINDING_KINDS, NULL);

  return _ (kinds[kind].title);
}

PvDocument *
pv_finding_apply (const PvFinding *self, const PvStudy *study)
{
  g_return_val_if_fail (self != NULL, NULL);

  return pv_study_add_pins (study, self->pins);
}

static void
free_finding (gpointer data)
{
  g_autofree PvFinding *self = data;

  g_free (self->message);
  g_array_unref (self->nodes);
  g_array_unref (self->pins);
}

PvFinding *
pv_survey_add (PvSurvey *self, PvFindingKind kind, char *message)
{
  PvFinding *finding = g_new (PvFinding, 1);

  *finding = (PvFinding){
    .kind = kind,
    .message = message,
    .nodes = g_array_new (FALSE, FALSE, sizeof (guint)),
    .pins = g_array_new (FALSE, FALSE, sizeof (PvPin)),
  };
  g_ptr_array_add (self->findings, finding);
  return finding;
}

gboolean
pv_survey_finds_worthwhile (const PvSurvey *self, const PvMove *move)
{
  return move && pv_move_get_schedule (move)->overflow == 0
         && pv_move_get_gain (move) > LEAST_GAIN * self->prediction->schedule->makespan;
}

/* The scopes of a search are borrowed from what it has built. */
void
pv_finding_take_pins (PvFinding *self, const PvMove *move)
{
  for (guint i = 0; i < move->pins->len; i++)
    {
      PvPin pin = g_array_index (move->pins, PvPin, i);

      pin.scope = g_intern_string (pin.scope);
      pin.spec = g_intern_string (pin.spec);
      g_array_append_val (self->pins, pin);
    }
  self->gain = pv_move_get_gain (move);
}

static void
survey_errors (PvSurvey *self)
{
  const GArray *errors = self->study->placement->errors;
  GString *message = g_string_new (pv_problems_get (errors, 0)->message);
  PvFinding *finding;

  if (errors->len > 1)
    pv_text_add_sentence (message,
                          ngettext ("There is %u more error.", "There are %u more errors.", errors->len - 1),
                          errors->len - 1);
  finding = pv_survey_add (self, PV_FINDING_UNPLACED, g_string_free (message, FALSE));
  for (guint i = 0; i < errors->len; i++)
    {
      guint node = pv_graph_get_shown_node (self->study->graph, pv_problems_get (errors, i)->node);

      if (node != PV_NONE)
        g_array_append_val (finding->nodes, node);
    }
}

/* A new sentence on what is where, and what is copied. */
static GString *
describe_placement (const PvSurvey *self)
{
  const PvCopyTotal *copies = &self->study->copies->in_step;
  g_autofree char *devices = pv_survey_name_busy_devices (self);
  g_autofree char *total = pv_copy_total_dup_per_run (copies);
  GString *message = g_string_new (NULL);

  if (copies->count == 0)
    pv_text_add_sentence (message, _ ("The work is done on %s, and nothing is copied between devices."),
                          devices);
  else
    /* Translators: the second %s is a total such as "3 copies per run, 602 kB". */
    pv_text_add_sentence (message, _ ("The work is done on %s, with %s."), devices, total);
  return message;
}

static void
survey_sizes (PvSurvey *self)
{
  PvEndpoint input = pv_study_find_unsized_input (self->study);
  g_autofree char *name = NULL;
  GString *message;
  PvFinding *finding;

  if (input.node == PV_NONE)
    return;
  if (!self->prediction->workload->lacks_sizes && self->study->copies->in_step.n_unknown == 0)
    return;

  name = pv_study_dup_input_name (self->study, input);
  message = describe_placement (self);
  pv_text_add_sentence (message,
                        _ ("The input '%s' has the shape %s, so times and sizes are only lower bounds."),
                        name, PV_SHAPE_TEXT (&pv_shapes_get (self->study->shapes, input)->shape));
  finding = pv_survey_add (self, PV_FINDING_UNKNOWN_SIZE, g_string_free (message, FALSE));
  input.node = pv_graph_get_shown_node (self->study->graph, input.node);
  g_array_append_val (finding->nodes, input.node);
}

static void
add_all_well (PvSurvey *self)
{
  GString *message = describe_placement (self);

  if (pv_machine_has_gpu (self->study->machine))
    pv_survey_mention_fallbacks (self, message);
  if (self->study->copies->in_step.count > 0)
    pv_text_add_sentence (message, "%s", _ ("Nothing clearly faster was found."));
  if (self->prediction->workload->lacks_sizes)
    pv_text_add_sentence (message, "%s",
                          _ ("Some shapes are known only as it runs, so times and sizes are lower bounds."));
  if (!pv_machine_has_gpu (self->study->machine))
    pv_text_add_sentence (message, "%s", _ ("The machine has no GPU."));
  pv_survey_add (self, PV_FINDING_ALL_WELL, g_string_free (message, FALSE));
}

static void
survey (PvSurvey *self)
{
  if (self->study->placement->errors->len > 0)
    {
      survey_errors (self);
      return;
    }

  self->prediction = pv_study_get_prediction (self->study);
  if (!self->prediction)
    {
      pv_survey_add (self, PV_FINDING_ALL_WELL,
                     g_strdup (_ ("Every node has a device. There is no step to predict.")));
      return;
    }

  survey_sizes (self);
  if (self->prediction->schedule->overflow > 0)
    {
      pv_survey_memory (self);
      return;
    }
  pv_survey_copies (self);
  pv_survey_devices (self);
  if (self->findings->len == 0)
    add_all_well (self);
}

static int
compare_by_gain (gconstpointer a, gconstpointer b)
{
  const PvFinding *x = *(const PvFinding *const *) a;
  const PvFinding *y = *(const PvFinding *const *) b;

  if (x->gain != y->gain)
    return PV_COMPARE (y->gain, x->gain);
  return PV_COMPARE (x->kind, y->kind);
}

/* What makes all figures doubtful has no gain, and must still not be left out. */
static gboolean
is_urgent (const PvFinding *finding)
{
  return finding->kind <= PV_FINDING_MEMORY || finding->kind == PV_FINDING_UNKNOWN_SIZE;
}

static int
compare_by_urgency (gconstpointer a, gconstpointer b)
{
  gboolean is_a_urgent = is_urgent (*(const PvFinding *const *) a);
  gboolean is_b_urgent = is_urgent (*(const PvFinding *const *) b);

  if (is_a_urgent != is_b_urgent)
    return is_b_urgent - is_a_urgent;
  return compare_by_gain (a, b);
}

GPtrArray *
pv_list_findings (PvStudy *study, GCancellable *cancellable)
{
  PvSurvey self = { .study = study, .cancellable = cancellable };

  g_return_val_if_fail (study != NULL, NULL);

  self.findings = g_ptr_array_new_with_free_func (free_finding);
  if (study->graph->n_nodes == 0)
    return self.findings;

  survey (&self);
  g_ptr_array_sort (self.findings, compare_by_urgency);
  g_ptr_array_set_size (self.findings, (int) MIN (self.findings->len, PV_MAX_FINDINGS));
  g_ptr_array_sort (self.findings, compare_by_gain);
  return self.findings;
}
