#include "ui/scene/paint/pv-shading.h"

#include "core/base/pv-text.h"
#include "core/place/pv-off-gpu.h"
#include "core/report/pv-scope-facts.h"

#define N_GRADES 5
#define NS_PER_US 1000
#define UNKNOWN_TINT 0.7

typedef struct
{
  const char *label;
  PvColour colour;
  gint64 from;
} Grade;

/* By what was observed, these grades follow one for each device. */
enum
{
  SEEN_ELSEWHERE,
  SEEN_GONE,
  SEEN_NOWHERE,
  N_SEEN_GRADES,
};

const char *const pv_colour_by_names[] = { "device", "kernel", "observed", "memory", "time", NULL };

/* The colours get darker as they go, so their order can be read without telling hues apart. */
static const struct
{
  const char *title;
  const char *unknown;
  guint n_grades;
  Grade grades[N_GRADES];
} scales[PV_N_COLOURINGS] = {
[PV_COLOUR_BY_KERNEL] = { .title = N_ ("Could it run on a GPU?"), .n_grades = PV_N_GPU_SUPPORTS, .grades = {
[PV_GPU_POSSIBLE] = { .label = N_ ("yes"), .colour = 0x9aa5b1 },
[PV_GPU_HELD_BACK] = { .label = N_ ("no: held back by its group"), .colour = 0x21918c },
[PV_GPU_NO_KERNEL_FOR_TYPE] = { .label = N_ ("no kernel for its type"), .colour = 0xb5367a },
[PV_GPU_NO_KERNEL] = { .label = N_ ("no kernel"), .colour = 0x4b1d8f }, }, },
[PV_COLOUR_BY_OBSERVED] = { .title = N_ ("Observed; the badges are predicted"), .n_grades = N_SEEN_GRADES, .grades = {
[SEEN_ELSEWHERE] = { .label = N_ ("on a device that the machine lacks"), .colour = 0xb5367a },
[SEEN_GONE] = { .label = N_ ("optimised away"), .colour = 0x4d4d4d },
[SEEN_NOWHERE] = { .label = N_ ("not seen"), .colour = 0xc4cad1 }, }, },
[PV_COLOUR_BY_MEMORY] = { .title = N_ ("Size of outputs and variables"), .unknown = N_ ("size unknown"), .n_grades = N_GRADES, .grades = {
{ .label = N_ ("under 10 kB"), .colour = 0x9aa5b1, .from = 0 },
{ .label = N_ ("from 10 kB"), .colour = 0x35a88f, .from = 10000 },
{ .label = N_ ("from 1 MB"), .colour = 0x2c728e, .from = 1000000 },
{ .label = N_ ("from 100 MB"), .colour = 0x5b3fa8, .from = 100000000 },
{ .label = N_ ("from 1 GB"), .colour = 0x7a0152, .from = 1000000000 }, }, },
[PV_COLOUR_BY_TIME] = { .title = N_ ("Measured time in a step"), .unknown = N_ ("not measured"), .n_grades = N_GRADES, .grades = {
{ .label = N_ ("under 10 µs"), .colour = 0x9aa5b1, .from = 0 },
{ .label = N_ ("from 10 µs"), .colour = 0x35a88f, .from = 10000 },
{ .label = N_ ("from 100 µs"), .colour = 0x2c728e, .from = 100000 },
{ .label = N_ ("from 1 ms"), .colour = 0x5b3fa8, .from = 1000000 },
{ .label = N_ ("from 10 ms"), .colour = 0x7a0152, .from = 10000000 }, }, },
};

guint
pv_shading_grade (const PvShading *self, gint64 amount)
{
  guint grade = N_GRADES - 1;

  while (grade > 0 && amount < scales[self->by].grades[grade].from)
    grade--;
  return amount == PV_UNKNOWN ? PV_NONE : grade;
}

static gint64
find_time (const PvStudy *study, const PvTimeline *timeline, guint node)
{
  gboolean is_measured;

  if (!timeline)
    return PV_UNKNOWN;
  if (timeline->observer)
    is_measured = study->evidence && study->evidence->devices[node];
  else
    is_measured = study->step->runs[node];
  return is_measured ? timeline->times[node].in_step : PV_UNKNOWN;
}

static guint
grade_observed (const PvStudy *study, guint node)
{
  const PvEvidence *evidence = study->evidence;
  guint first_grade = study->machine->n_devices;
  guint device;

  if (!evidence)
    return first_grade + SEEN_NOWHERE;
  if (!evidence->devices[node])
    return first_grade + (evidence->is_gone[node] ? SEEN_GONE : SEEN_NOWHERE);
  device = pv_evidence_find_device (study->machine, evidence->devices[node]);
  return device != PV_NONE ? device : first_grade + SEEN_ELSEWHERE;
}

static void
shade_by_kernel (PvShading *self, const PvStudy *study)
{
  g_autofree guint8 *support = pv_list_gpu_support (study->placement);

  for (guint node = 0; node < study->graph->n_nodes; node++)
    self->shades[node] = support[node];
}

static void
shade_by_memory (PvShading *self, const PvStudy *study)
{
  self->amounts = g_new (gint64, study->graph->n_nodes + 1);
  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      self->amounts[node] = pv_study_get_node_bytes (study, node);
      self->shades[node] = pv_shading_grade (self, self->amounts[node]);
    }
}

/* Without the @timeline of a run, the times are those that were observed. */
static gint64
predict_time (const PvPrediction *prediction, guint node)
{
  if (prediction->workload->tasks[node] == PV_NONE)
    return PV_UNKNOWN;
  return pv_round_amount (NS_PER_US * pv_prediction_get_node_time (prediction, node));
}

/* What the CPU takes in the place of a planned device is not that device's time. */
static gboolean
uses_planned_device (const PvStudy *study)
{
  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      const PvDevice *device = pv_placement_get_device (study->placement, node);

      if (study->step->runs[node] && device && pv_device_is_planned (device))
        return TRUE;
    }
  return FALSE;
}

/* The times are those of a run on real devices, or else those that were observed, or else predicted. */
static void
shade_by_time (PvShading *self, const PvStudy *study, const PvTimeline *of_run)
{
  const PvTimeline *timeline = of_run && !uses_planned_device (study) ? of_run : NULL;
  g_autoptr (PvTimeline) observed = NULL;
  const PvPrediction *prediction;

  if (!timeline && study->evidence)
    {
      observed = pv_evidence_dup_timeline (study->evidence, study->placement, study->step);
      timeline = observed;
    }
  prediction = timeline ? NULL : pv_study_get_prediction (study);

  self->is_predicted = prediction != NULL;
  self->has_data = timeline || prediction;
  self->amounts = g_new (gint64, study->graph->n_nodes + 1);
  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      self->amounts[node] = prediction ? predict_time (prediction, node) : find_time (study, timeline, node);
      self->shades[node] = pv_shading_grade (self, self->amounts[node]);
    }
}

void
pv_shading_init (PvShading *self, const PvStudy *study, PvColourBy by, const PvTimeline *of_run)
{
  guint n_nodes = study->graph->n_nodes;

  *self = (PvShading){
    .by = by,
    .has_data = study->evidence != NULL,
    .shades = g_new (guint, n_nodes + 1),
    .places = pv_palette_assign (study->machine),
    .machine = study->machine,
  };
  switch (by)
    {
    case PV_COLOUR_BY_DEVICE:
      for (guint node = 0; node < n_nodes; node++)
        self->shades[node] = study->placement->devices[node];
      break;
    case PV_COLOUR_BY_KERNEL:
      shade_by_kernel (self, study);
      break;
    case PV_COLOUR_BY_OBSERVED:
      for (guint node = 0; node < n_nodes; node++)
        self->shades[node] = grade_observed (study, node);
      break;
    case PV_COLOUR_BY_MEMORY:
      shade_by_memory (self, study);
      break;
    case PV_COLOUR_BY_TIME:
      shade_by_time (self, study, of_run);
      break;
    case PV_N_COLOURINGS:
      g_assert_not_reached ();
    }
}

/* The shades that are devices come before the grades. */
static guint
count_devices (const PvShading *self)
{
  return self->by == PV_COLOUR_BY_OBSERVED ? self->machine->n_devices : 0;
}

void
pv_shading_clear (PvShading *self)
{
  g_free (self->shades);
  g_free (self->amounts);
  g_free (self->places);
}

PvColour
pv_shading_get_colour (const PvShading *self, const PvTheme *theme, guint shade)
{
  if (self->by == PV_COLOUR_BY_DEVICE || shade < count_devices (self))
    return shade == PV_NONE ? theme->error : pv_theme_get_device_colour (theme, self->places[shade]);
  if (shade == PV_NONE)
    return pv_colour_mix (theme->background, theme->border, UNKNOWN_TINT);
  if (shade == 0)
    return theme->edge;
  return pv_colour_mix (scales[self->by].grades[shade - count_devices (self)].colour, PV_WHITE, theme->lift);
}

guint
pv_shading_count_grades (const PvShading *self)
{
  return count_devices (self) + scales[self->by].n_grades;
}

const char *
pv_shading_get_title (const PvShading *self)
{
  if (self->by == PV_COLOUR_BY_OBSERVED && !self->has_data)
    return _ ("Open a log to see what happened");
  if (self->by == PV_COLOUR_BY_TIME && !self->has_data)
    return _ ("Run the graph to see its times");
  if (self->is_predicted)
    return _ ("Predicted time in a step");
  return _ (scales[self->by].title);
}

const char *
pv_shading_get_label (const PvShading *self, guint shade)
{
  if (shade < count_devices (self))
    return self->machine->devices[shade].label;
  if (shade == PV_NONE && self->is_predicted)
    return _ ("does not run");
  if (shade == PV_NONE)
    return _ (scales[self->by].unknown);
  return _ (scales[self->by].grades[shade - count_devices (self)].label);
}

char *
pv_shading_dup_amount (const PvShading *self, gint64 amount)
{
  return self->by == PV_COLOUR_BY_MEMORY ? pv_text_size (amount) : pv_text_duration ((double) amount);
}
