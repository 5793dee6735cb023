#include "ui/scene/paint/pv-shading.h"

#include "core/base/pv-text.h"
#include "core/place/pv-off-gpu.h"
#include "core/report/pv-scope-facts.h"

#define N_GRADES 5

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
  [PV_COLOUR_BY_KERNEL] = { N_ ("Could it run on a GPU?"),
                            NULL,
                            PV_N_GPU_SUPPORTS,
                            {
                                [PV_GPU_POSSIBLE] = { N_ ("yes"), 0x9aa5b1, 0 },
                                [PV_GPU_HELD_BACK] = { N_ ("no: held back by its group"), 0x21918c, 0 },
                                [PV_GPU_NO_KERNEL_FOR_TYPE] = { N_ ("no kernel for its type"), 0xb5367a, 0 },
                                [PV_GPU_NO_KERNEL] = { N_ ("no kernel"), 0x4b1d8f, 0 },
                            } },
  [PV_COLOUR_BY_OBSERVED] = { N_ ("Observed; the badges are predicted"),
                              NULL,
                              N_SEEN_GRADES,
                              {
                                  [SEEN_ELSEWHERE] = { N_ ("on a device that the machine lacks"), 0xb5367a,
                                                       0 },
                                  [SEEN_GONE] = { N_ ("optimised away"), 0x4d4d4d, 0 },
                                  [SEEN_NOWHERE] = { N_ ("not seen"), 0xc4cad1, 0 },
                              } },
  [PV_COLOUR_BY_MEMORY] = { N_ ("Size of outputs and variables"),
                            N_ ("size unknown"),
                            N_GRADES,
                            {
                                { N_ ("under 10 kB"), 0x9aa5b1, 0 },
                                { N_ ("from 10 kB"), 0x35a88f, 10000 },
                                { N_ ("from 1 MB"), 0x2c728e, 1000000 },
                                { N_ ("from 100 MB"), 0x5b3fa8, 100000000 },
                                { N_ ("from 1 GB"), 0x7a0152, 1000000000 },
                            } },
  [PV_COLOUR_BY_TIME] = { N_ ("Measured time in a step"),
                          N_ ("not measured"),
                          N_GRADES,
                          {
                              { N_ ("under 10 µs"), 0x9aa5b1, 0 },
                              { N_ ("from 10 µs"), 0x35a88f, 10000 },
                              { N_ ("from 100 µs"), 0x2c728e, 100000 },
                              { N_ ("from 1 ms"), 0x5b3fa8, 1000000 },
                              { N_ ("from 10 ms"), 0x7a0152, 10000000 },
                          } },
};

guint
pv_shading_grade (const PvShading *self, gint64 amount)
{
  guint grade = N_GRADES - 1;

  while (grade > 0 && amount < scales[self->by].grades[grade].from)
    grade--;
  return amount == PV_UNKNOWN ? PV_NONE : grade;
}

/* What the CPU took in the place of a planned device is not that device's time. */
static gint64
find_time (const PvStudy *study, const PvTimeline *timeline, guint node)
{
  const PvDevice *device = pv_placement_get_device (study->placement, node);

  if (timeline && timeline->is_observed)
    return study->evidence && study->evidence->devices[node] ? timeline->times[node].in_step : PV_UNKNOWN;
  return timeline && study->step->runs[node] && device && !pv_device_is_planned (device)
             ? timeline->times[node].in_step
             : PV_UNKNOWN;
}

static guint
grade_observed (const PvStudy *study, guint node)
{
  const char *seen = study->evidence ? study->evidence->devices[node] : NULL;
  guint device = seen ? pv_evidence_find_device (study->machine, seen) : PV_NONE;

  if (device != PV_NONE)
    return device;
  return study->machine->n_devices
         + (seen                                                ? SEEN_ELSEWHERE
            : study->evidence && study->evidence->is_gone[node] ? SEEN_GONE
                                                                : SEEN_NOWHERE);
}

void
pv_shading_init (PvShading *self, const PvStudy *study, PvColourBy by, const PvTimeline *of_run)
{
  guint n_nodes = study->graph->n_nodes;
  g_autofree guint8 *support = by == PV_COLOUR_BY_KERNEL ? pv_list_gpu_support (study->placement) : NULL;
  g_autoptr (PvTimeline) observed =
      by == PV_COLOUR_BY_TIME && !of_run && study->evidence
          ? pv_evidence_dup_timeline (study->evidence, study->placement, study->step)
          : NULL;
  const PvTimeline *timeline = of_run ? of_run : observed;

  *self = (PvShading){ by,
                       by == PV_COLOUR_BY_TIME ? timeline != NULL : study->evidence != NULL,
                       g_new (guint, n_nodes + 1),
                       by >= PV_COLOUR_BY_MEMORY ? g_new (gint64, n_nodes + 1) : NULL,
                       pv_palette_assign (study->machine),
                       study->machine };
  for (guint node = 0; node < n_nodes; node++)
    if (self->amounts)
      {
        self->amounts[node] = by == PV_COLOUR_BY_MEMORY ? pv_study_get_node_bytes (study, node)
                                                        : find_time (study, timeline, node);
        self->shades[node] = pv_shading_grade (self, self->amounts[node]);
      }
    else if (by == PV_COLOUR_BY_OBSERVED)
      self->shades[node] = grade_observed (study, node);
    else
      self->shades[node] = support ? support[node] : study->placement->devices[node];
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
    return pv_colour_mix (theme->background, theme->border, 0.7);
  return shade == 0 ? theme->edge
                    : pv_colour_mix (scales[self->by].grades[shade - count_devices (self)].colour, PV_WHITE,
                                     theme->lift);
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
  return self->by == PV_COLOUR_BY_TIME && !self->has_data ? _ ("Run the graph to see its times")
                                                          : _ (scales[self->by].title);
}

const char *
pv_shading_get_label (const PvShading *self, guint shade)
{
  if (shade < count_devices (self))
    return self->machine->devices[shade].label;
  return _ (shade == PV_NONE ? scales[self->by].unknown
                             : scales[self->by].grades[shade - count_devices (self)].label);
}

char *
pv_shading_dup_amount (const PvShading *self, gint64 amount)
{
  return self->by == PV_COLOUR_BY_MEMORY ? pv_text_size (amount) : pv_text_duration ((double) amount);
}
