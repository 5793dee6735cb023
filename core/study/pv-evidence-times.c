/* The times in a RunMetadata, as a timeline and as costs. */
#include <math.h>

#include "core/study/pv-evidence.h"

#define NS_PER_US 1000

typedef struct
{
  const PvSighting *sighting;
  const guint *node;
} Timed;

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE (((const Timed *) a)->sighting->start, ((const Timed *) b)->sighting->start);
}

/* The earliest first. Where a GPU timed a node itself, what its launch took does not count. */
static GArray *
list_timed (const PvEvidence *self)
{
  const GArray *sightings = self->observation->sightings;
  g_autofree guint8 *has_kernel = g_new0 (guint8, self->typing->graph->n_nodes + 1);
  GArray *timed = g_array_new (FALSE, FALSE, sizeof (Timed));

  for (guint i = 0; i < sightings->len; i++)
    if (self->nodes[i] != PV_NONE && g_array_index (sightings, PvSighting, i).is_kernel)
      has_kernel[self->nodes[i]] = TRUE;
  for (guint i = 0; i < sightings->len; i++)
    {
      Timed one = { .sighting = &g_array_index (sightings, PvSighting, i), .node = &self->nodes[i] };

      if (*one.node != PV_NONE && one.sighting->length != PV_UNKNOWN
          && one.sighting->is_kernel == has_kernel[*one.node])
        g_array_append_val (timed, one);
    }
  g_array_sort (timed, compare_starts);
  return timed;
}

PvTimeline *
pv_evidence_dup_timeline (const PvEvidence *self, PvPlacement *placement, PvStep *step)
{
  g_autoptr (GArray) timed = list_timed (self);
  PvTimeline *timeline;

  if (timed->len == 0)
    return NULL;

  timeline = pv_timeline_new (placement, step);
  timeline->observer = self->observation->diagnoser->title;
  pv_arena_keep (timeline->arena, pv_evidence_ref ((PvEvidence *) self), (GDestroyNotify) pv_evidence_unref);
  for (guint i = 0; i < timed->len; i++)
    {
      const Timed *one = &g_array_index (timed, Timed, i);
      guint device = pv_evidence_find_device (placement->machine, one->sighting->device);
      gint64 start = one->sighting->start - g_array_index (timed, Timed, 0).sighting->start;
      PvSpan span = {
        .kind = PV_SPAN_COMPUTE,
        .start = start,
        .end = start + one->sighting->length,
        .nodes = one->node,
        .n_nodes = 1,
      };

      if (device != PV_NONE)
        g_array_append_val (pv_timeline_get_lane (timeline, device, device)->spans, span);
      timeline->end = MAX (timeline->end, span.end);
    }
  pv_timeline_finish (timeline);
  return timeline;
}

static double *
edit_times (PvMeasurements *measurements, PvShapes *shapes, PvStep *step, const char *device)
{
  PvDeviceName name;

  pv_device_name_parse (device, &name);
  return pv_measurements_edit_times (measurements, shapes, step, pv_device_name_get_type (&name));
}

/* A node counts with its last turn in a loop, but with all its kernels. One that was optimised away is left
 * to the estimate. */
PvMeasurements *
pv_evidence_dup_measurements (const PvEvidence *self, const PvMeasurements *earlier, PvShapes *shapes,
                              PvStep *step)
{
  g_autoptr (GArray) timed = list_timed (self);
  PvMeasurements *measurements;

  if (timed->len == 0)
    return NULL;

  measurements = pv_measurements_new (earlier);
  for (guint i = 0; i < timed->len; i++)
    {
      const Timed *one = &g_array_index (timed, Timed, i);

      edit_times (measurements, shapes, step, one->sighting->device)[*one->node] = NAN;
    }
  for (guint i = 0; i < timed->len; i++)
    {
      const Timed *one = &g_array_index (timed, Timed, i);
      double *time = &edit_times (measurements, shapes, step, one->sighting->device)[*one->node];
      double length = (double) one->sighting->length / NS_PER_US;

      if (one->sighting->is_kernel && !isnan (*time))
        *time += length;
      else
        *time = length;
    }
  return measurements;
}
