#include "core/advice/pv-findings-private.h"
#include "core/advice/pv-proposal.h"
#include "core/base/pv-text.h"
#include "core/layers/pv-layer-runs.h"

/* Findings have to come within seconds. Contiguous cuts are found whatever the effort. */
#define EFFORT 0.05

#define MAX_DEVICES_NAMED 3
#define MAX_RUNS_NAMED 4
#define MAX_NODES_AT_PEAK 5

/* A device that does less of the work than this is not named as doing it. */
#define LEAST_SHARE_OF_WORK 0.05

/* A split has to gain this share of the step beyond what a single move does. */
#define LEAST_FURTHER_GAIN 0.05

/* The predicted microseconds of computing on each device, in an array that the caller frees. */
static double *
dup_work (const PvSchedule *schedule)
{
  double *work = g_new0 (double, schedule->workload->n_devices);

  for (guint task = 0; task < schedule->workload->n_tasks; task++)
    work[schedule->devices[task]] += schedule->workload->times[schedule->devices[task]][task];
  return work;
}

static char *
name_busy_devices (const PvSchedule *schedule)
{
  const PvMachine *machine = schedule->workload->machine;
  g_autofree double *work = dup_work (schedule);
  g_autoptr (GPtrArray) labels = g_ptr_array_new ();
  double most = 0;

  for (guint device = 0; device < machine->n_devices; device++)
    most = MAX (most, work[device]);
  for (guint device = 0; device < machine->n_devices; device++)
    if (work[device] > LEAST_SHARE_OF_WORK * most)
      g_ptr_array_add (labels, (gpointer) machine->devices[device].label);
  if (labels->len == 0)
    return g_strdup (machine->devices[schedule->devices[0]].label);
  return pv_text_list (labels, MAX_DEVICES_NAMED);
}

char *
pv_survey_name_busy_devices (const PvSurvey *self)
{
  return name_busy_devices (self->prediction->schedule);
}

/* @use is as for --use. */
static PvMove *
try_split (const PvSurvey *self, const char *use, gboolean releases)
{
  PvPlacerOptions options = PV_PLACER_OPTIONS (PV_PLACER_SEARCH);
  g_autoptr (GArray) pins = NULL;
  PvDeviceSet usable;

  options.effort = EFFORT;
  options.use = g_intern_string (use);
  if (g_cancellable_is_cancelled (self->cancellable)
      || !pv_placer_options_find_usable (&options, self->study->machine, &usable, NULL))
    return NULL;
  pins = pv_split_layers (self->study, releases, usable, &options, self->cancellable);
  return pins ? pv_move_new (self->study, pins) : NULL;
}

static gboolean
has_requests (const PvStudy *study)
{
  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (study->step->runs[node] && study->placement->requests[node][0])
      return TRUE;
  return FALSE;
}

/* Which task a node is in is the design of a cluster, and is not given up. A workload has no layers. */
static PvMove *
find_split (const PvSurvey *self, const char *use)
{
  gboolean may_release = !self->study->machine->has_several_tasks && has_requests (self->study);

  if (self->prediction->workload->is_given)
    return NULL;
  return pv_move_choose (try_split (self, use, FALSE), may_release ? try_split (self, use, TRUE) : NULL);
}

/* "b0 to b3 on GPU:0 and b4 to b7 on GPU:1", or "the work on GPU:0". */
static char *
describe_split (const PvMove *move)
{
  const PvStudy *after = move->difference->after;
  const PvLayerMap *layers = pv_study_get_layers (move->difference->before);
  g_autofree guint *devices = pv_layer_map_dup_devices (layers, pv_placement_get_original (after->placement));
  g_autoptr (GArray) runs = pv_layer_map_list_runs (layers, devices);
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *busy = name_busy_devices (pv_move_get_schedule (move));

  if (runs->len == 1 && layers->n_links > 1)
    return g_strdup_printf (_ ("all layers on %s"), after->machine->devices[devices[0]].label);
  if (runs->len < 2 || runs->len > MAX_RUNS_NAMED)
    return g_strdup_printf (_ ("the work on %s"), busy);
  for (guint i = 0; i < runs->len; i++)
    {
      const PvLayerRun *run = &g_array_index (runs, PvLayerRun, i);
      g_autofree char *names = pv_layer_map_describe_run (layers, run);

      /* Translators: layers, and their device. */
      g_ptr_array_add (parts,
                       g_strdup_printf (_ ("%s on %s"), names, after->machine->devices[run->device].label));
    }
  return pv_text_list (parts, MAX_RUNS_NAMED);
}

static void
add_moved_nodes (PvFinding *finding, const PvMove *move)
{
  const GArray *moved = move->difference->moved;

  for (guint i = 0; i < moved->len; i++)
    if (move->difference->before->step->runs[g_array_index (moved, guint, i)])
      g_array_append_val (finding->nodes, g_array_index (moved, guint, i));
}

static void
add_nodes_at_peak (PvFinding *finding, const PvSurvey *self, guint device)
{
  g_autoptr (GPtrArray) live = pv_memory_use_list_peak (self->prediction->memory, device);

  for (guint i = 0; i < MIN (live->len, MAX_NODES_AT_PEAK); i++)
    {
      const PvAllocation *allocation = live->pdata[i];
      guint node = pv_graph_get_shown_node (
          self->study->graph, self->prediction->workload->products[allocation->product].tensor.node);

      g_array_append_val (finding->nodes, node);
    }
}

void
pv_survey_memory (PvSurvey *self)
{
  const PvSchedule *schedule = self->prediction->schedule;
  guint device = pv_schedule_find_shortest_device (schedule);
  g_autofree char *shortage = pv_prediction_dup_shortage (self->prediction, device);
  g_autoptr (PvMove) move = find_split (self, NULL);
  gboolean is_mended = move && pv_move_get_schedule (move)->overflow == 0;
  GString *message = g_string_new (shortage);
  PvFinding *finding;

  if (is_mended)
    {
      g_autofree char *split = describe_split (move);
      g_autofree char *time = pv_prediction_dup_time (pv_study_get_prediction (move->difference->after));

      pv_text_add_sentence (message, _ ("With %s, it would fit, and take %s."), split, time);
    }
  else
    pv_text_add_sentence (
        message, "%s",
        _ ("No split of whole layers fits. Lower the batch, add a GPU, or let the search try harder."));

  finding = pv_survey_add (self, PV_FINDING_MEMORY, g_string_free (message, FALSE));
  add_nodes_at_peak (finding, self, device);
  if (is_mended)
    pv_finding_take_pins (finding, move);
}

/* A new array that borrows the labels of the GPUs that compute nothing. */
static GPtrArray *
list_idle_gpus (const PvSchedule *schedule)
{
  const PvMachine *machine = schedule->workload->machine;
  g_autofree double *work = dup_work (schedule);
  GPtrArray *labels = g_ptr_array_new ();
  double total = 0;

  for (guint device = 0; device < machine->n_devices; device++)
    total += work[device];
  for (guint device = 0; device < machine->n_devices; device++)
    if (pv_device_is_gpu (&machine->devices[device]) && work[device] == 0 && total > 0)
      g_ptr_array_add (labels, (gpointer) machine->devices[device].label);
  return labels;
}

static gboolean
beats_findings (const PvSurvey *self, const PvMove *move)
{
  double margin = LEAST_FURTHER_GAIN * self->prediction->schedule->makespan;

  for (guint i = 0; i < self->findings->len; i++)
    {
      const PvFinding *finding = self->findings->pdata[i];

      if (finding->pins->len > 0 && finding->gain + margin > pv_move_get_gain (move))
        return FALSE;
    }
  return TRUE;
}

/* Takes @message. */
static gboolean
has_recurrent_loop (const PvStudy *study)
{
  g_autoptr (GRegex) loop = g_regex_new ("while.*/(lstm|gru)_cell", G_REGEX_RAW, 0, NULL);

  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (study->step->runs[node] && g_regex_match (loop, study->graph->nodes[node]->name, 0, NULL))
      return TRUE;
  return FALSE;
}

static void
add_split (PvSurvey *self, PvFindingKind kind, GString *message, const PvMove *move)
{
  g_autofree char *split = describe_split (move);
  g_autofree char *before = pv_prediction_dup_time (self->prediction);
  g_autofree char *after = pv_prediction_dup_time (pv_study_get_prediction (move->difference->after));
  PvFinding *finding;

  pv_text_add_sentence (message, _ ("With %s, the step would take %s instead of %s."), split, after, before);
  if (kind == PV_FINDING_FASTER && has_recurrent_loop (self->study))
    pv_text_add_sentence (
        message, "%s",
        _ ("That is for this graph, whose recurrent layers are loops. Where Keras sees a GPU, it gives most LSTM and GRU layers to cuDNN instead, which is far faster there."));
  finding = pv_survey_add (self, kind, g_string_free (message, FALSE));
  add_moved_nodes (finding, move);
  pv_finding_take_pins (finding, move);
}

/* Whether any work is done in a task that has a GPU. */
static gboolean
has_work_beside_gpu (const PvSchedule *schedule)
{
  const PvMachine *machine = schedule->workload->machine;
  g_autofree double *work = dup_work (schedule);

  for (guint gpu = 0; gpu < machine->n_devices; gpu++)
    for (guint device = 0; pv_device_is_gpu (&machine->devices[gpu]) && device < machine->n_devices; device++)
      if (work[device] > 0
          && (device == gpu || pv_machine_get_route (machine, device, gpu) != PV_ROUTE_NETWORK))
        return TRUE;
  return FALSE;
}

static gboolean
wakes_gpu (const PvMove *move, const GPtrArray *idle)
{
  g_autoptr (GPtrArray) still_idle = list_idle_gpus (pv_move_get_schedule (move));

  return still_idle->len < idle->len;
}

static void
survey_idle_gpus (PvSurvey *self, const GPtrArray *idle)
{
  g_autofree char *labels = pv_text_list (idle, MAX_DEVICES_NAMED);
  g_autoptr (PvMove) move = find_split (self, "GPU");
  GString *message = g_string_new (NULL);

  pv_text_add_sentence (message, ngettext ("%s does no work.", "%s do no work.", idle->len), labels);
  if (pv_survey_finds_worthwhile (self, move) && wakes_gpu (move, idle))
    {
      add_split (self, PV_FINDING_IDLE_GPU, message, move);
      return;
    }

  if (!has_work_beside_gpu (self->prediction->schedule))
    pv_text_add_sentence (
        message, "%s",
        _ ("The nodes ask for tasks that have no GPU. Give the worker a GPU, or change what they ask for."));
  else if (!self->prediction->workload->lacks_sizes && !self->prediction->workload->is_given)
    pv_text_add_sentence (message, "%s", _ ("No split of the layers was found that makes this step faster."));
  pv_survey_add (self, PV_FINDING_IDLE_GPU, g_string_free (message, FALSE));
}

/* A split that may use the CPU weighs one kind of device against another, which is where predictions err
 * most. So it has to gain more than they may be off. */
static void
survey_splits (PvSurvey *self)
{
  g_autoptr (PvMove) move = find_split (self, NULL);

  if (pv_survey_finds_worthwhile (self, move) && beats_findings (self, move)
      && PV_PREDICTION_SPREAD * pv_move_get_schedule (move)->makespan < self->prediction->schedule->makespan)
    add_split (self, PV_FINDING_FASTER, g_string_new (NULL), move);
}

void
pv_survey_devices (PvSurvey *self)
{
  g_autoptr (GPtrArray) idle = list_idle_gpus (self->prediction->schedule);

  if (idle->len > 0)
    survey_idle_gpus (self, idle);

  /* At the least sizes a CPU may seem faster than it will ever be. */
  if (self->study->copies->in_step.count > 0 && !self->prediction->workload->lacks_sizes)
    survey_splits (self);
}
