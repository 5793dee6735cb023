#include "core/advice/pv-calibrate.h"

#include "core/study/pv-open.h"

/* The rounds take turns, so that a busy moment spoils one sample of each figure and not all of one. */
#define N_ROUNDS 5
#define N_STEPS 9
#define LEAST_MICROSECONDS 1e-3
#define US_PER_MS 1000
#define NS_PER_US 1000

#define FLOAT_ATTR(key) "attr { key: '" key "' value { type: DT_FLOAT } } "
#define WINDOW_ATTRS \
  "attr { key: 'strides' value { list { i: [1, 1, 1, 1] } } } attr { key: 'padding' value { s: 'SAME' } }"

/* A chain of one op, each link of which has weights of its own. */
typedef struct
{
  const char *op;
  const char *attrs;
  PvShape input;
  PvShape weights;
  guint length;
  double amount; /* of what the figure counts, for each link */
} Probe;

static const Probe probes[PV_N_FIGURES] = {
  [PV_FIGURE_PRODUCTS] = {
    .op = "MatMul",
    .attrs = "",
    .input = { .rank = 2, .dim = { 256, 640 } },
    .weights = { .rank = 2, .dim = { 640, 640 } },
    .length = 12,
    .amount = 2.0 * 256 * 640 * 640,
  },
  [PV_FIGURE_CONVOLUTIONS] = {
    .op = "Conv2D",
    .attrs = WINDOW_ATTRS,
    .input = { .rank = 4, .dim = { 1, 24, 24, 160 } },
    .weights = { .rank = 4, .dim = { 2, 2, 160, 160 } },
    .length = 24,
    .amount = 2.0 * 24 * 24 * 160 * 2 * 2 * 160,
  },
  [PV_FIGURE_OTHER_OPS] = {
    .op = "DepthwiseConv2dNative",
    .attrs = WINDOW_ATTRS,
    .input = { .rank = 4, .dim = { 1, 24, 24, 160 } },
    .weights = { .rank = 4, .dim = { 3, 3, 160, 1 } },
    .length = 48,
    .amount = 2.0 * 24 * 24 * 160 * 3 * 3,
  },
  [PV_FIGURE_BANDWIDTH] = {
    .op = "MatMul",
    .attrs = "",
    .input = { .rank = 2, .dim = { 1, 3072 } },
    .weights = { .rank = 2, .dim = { 3072, 3072 } },
    .length = 5,
    .amount = 4.0 * 3072 * 3072,
  },
  [PV_FIGURE_LAUNCH] = {
    .op = "MatMul",
    .attrs = "",
    .input = { .rank = 2, .dim = { 2, 2 } },
    .weights = { .rank = 2, .dim = { 2, 2 } },
    .length = 200,
    .amount = 1,
  },
};

/* The sizes of the tensors, in floats, with which a link's latency and its rate are timed. */
#define SMALL_COPY_FLOATS 1
#define LARGE_COPY_FLOATS (4 << 20)

static void
append_dims (GString *text, const PvShape *shape)
{
  for (int axis = 0; axis < shape->rank; axis++)
    g_string_append_printf (text, "dim { size: %" G_GINT64_FORMAT " } ", shape->dim[axis]);
}

static GString *
write_input (const PvShape *shape)
{
  GString *text = g_string_new (
      "node { name: 'x0' op: 'Placeholder' " FLOAT_ATTR ("dtype") "attr { key: 'shape' value { shape { ");

  append_dims (text, shape);
  return g_string_append (text, "} } } }\n");
}

/* The weights keep the values from growing or fading, since denormal numbers are slow. */
static GString *
write_probe (const Probe *probe)
{
  GString *text = write_input (&probe->input);
  double fan_in = (double) pv_shape_count (&probe->weights) / (double) pv_shape_get_dim (&probe->input, -1);
  char weight[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_dtostr (weight, sizeof weight, 1 / fan_in);
  for (guint i = 1; i <= probe->length; i++)
    {
      g_string_append_printf (
          text,
          "node { name: 'w%u' op: 'Const' " FLOAT_ATTR (
              "dtype") "attr { key: 'value' value { tensor { dtype: DT_FLOAT float_val: %s tensor_shape { ",
          i, weight);
      append_dims (text, &probe->weights);
      g_string_append_printf (
          text, "} } } } }\nnode { name: 'x%u' op: '%s' input: ['x%u', 'w%u'] " FLOAT_ATTR ("T") "%s }\n", i,
          probe->op, i - 1, i, probe->attrs);
    }
  return text;
}

/* Takes @text, and runs it with x0 on the backend @from and the rest on @to. */
static PvRun *
run_between (GString *text, const char *from, const char *to, PvProgressSink *progress, GError **error)
{
  g_autoptr (GBytes) content = g_string_free_to_bytes (text);
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *machine = g_strdup_printf ("GPU:0=%s,GPU:1=%s", to, from);
  const char *pins[] = { "x0=GPU:1", NULL };
  PvOptions options = { .machine = machine, .pins = from == to ? NULL : (GStrv) pins };
  g_autoptr (PvStudy) unfed = pv_open_bytes (content, "", &options, notes, NULL, error);
  g_autoptr (PvDocument) document = NULL;
  g_autoptr (PvStudy) study = NULL;
  g_autoptr (PvRun) run = NULL;

  if (!unfed)
    return NULL;
  document = pv_document_copy (unfed->document);
  pv_document_set_feed (document, "x0:0", &(PvFeedSpec){ .kind = PV_FEED_RANDOM });
  study = pv_study_update (unfed, document);
  /* The run has a sink of its own, since its progress is not that of the calibration. */
  run = pv_run (study, &(PvRunOptions){ .n_steps = N_STEPS, .splits_every_step = TRUE },
                &(PvProgressSink){ .cancellable = pv_progress_sink_get_cancellable (progress) });
  if (run->problems->len == 0)
    return g_steal_pointer (&run);
  g_set_error (error, PV_ERROR, PV_ERROR_RUN, _ ("%s could not be measured: %s"), to,
               pv_problems_get (run->problems, 0)->message);
  return NULL;
}

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE (*(const double *) a, *(const double *) b);
}

static double
find_median (double samples[N_ROUNDS])
{
  qsort (samples, N_ROUNDS, sizeof (double), compare_doubles);
  return fmax (samples[N_ROUNDS / 2], LEAST_MICROSECONDS);
}

typedef struct
{
  PvMeasurements *measurements;
  PvProgressSink *progress;
  guint n_done; /* of the devices */
  guint n_devices;
} Calibrator;

/* At least half of the @time counts, or noise could make the rate infinite. */
static double
find_rate (double amount, double time, double overhead)
{
  return amount / fmax (time - overhead, time / 2);
}

static gboolean
measure_device (Calibrator *self, const PvDevice *device, GError **error)
{
  PvCalibration calibration = { .backend = device->backend, .description = device->description };
  double times[PV_N_FIGURES][N_ROUNDS];
  double launch;

  for (guint round = 0; round < N_ROUNDS; round++)
    for (PvFigureKind kind = PV_FIGURE_PRODUCTS; kind < PV_N_FIGURES; kind++)
      {
        double share_of_device = (round + (double) kind / PV_N_FIGURES) / N_ROUNDS;
        double fraction = (self->n_done + share_of_device) / self->n_devices;
        g_autoptr (PvRun) run = NULL;

        if (!pv_progress_sink_report (self->progress, N_ ("Measuring"), fraction, error))
          return FALSE;
        run = run_between (write_probe (&probes[kind]), device->backend, device->backend, self->progress,
                           error);
        if (!run)
          return FALSE;
        times[kind][round] = US_PER_MS * pv_get_median (run->computing_ms) / probes[kind].length;
      }

  launch = find_median (times[PV_FIGURE_LAUNCH]);
  pv_profile_set (&calibration.profile, PV_FIGURE_LAUNCH, launch, NULL);
  for (PvFigureKind kind = PV_FIGURE_PRODUCTS; kind < PV_FIGURE_LAUNCH; kind++)
    {
      double rate = find_rate (probes[kind].amount, find_median (times[kind]), launch);

      pv_profile_set (&calibration.profile, kind, rate, NULL);
    }
  pv_measurements_set_calibration (self->measurements, &calibration);
  self->n_done++;
  return TRUE;
}

/* Of the one copy between devices in the last step, in microseconds. */
static double
get_time_of_copy (const PvTimeline *timeline)
{
  const PvLane *link = timeline->lanes->pdata[timeline->lanes->len - 1];
  const PvSpan *span = pv_lane_get_span (link, link->spans->len - 1);

  return (double) (span->end - span->start) / NS_PER_US;
}

static gboolean
time_copy (Calibrator *self, const char *from, const char *to, gint64 n_floats, double *time, GError **error)
{
  GString *text = write_input (&(PvShape){ .rank = 1, .dim = { n_floats } });
  g_autoptr (PvRun) run = NULL;

  g_string_append (text, "node { name: 'y' op: 'Neg' input: 'x0' " FLOAT_ATTR ("T") "}");
  run = run_between (text, from, to, self->progress, error);
  if (!run)
    return FALSE;
  *time = get_time_of_copy (run->timeline);
  return TRUE;
}

static gboolean
measure_link (Calibrator *self, const char *from, const char *to, PvLinkSpeed *link, GError **error)
{
  double small[N_ROUNDS];
  double large[N_ROUNDS];

  for (guint round = 0; round < N_ROUNDS; round++)
    {
      if (!time_copy (self, from, to, SMALL_COPY_FLOATS, &small[round], error))
        return FALSE;
      if (!time_copy (self, from, to, LARGE_COPY_FLOATS, &large[round], error))
        return FALSE;
    }
  link->latency = find_median (small);
  link->rate = find_rate ((double) LARGE_COPY_FLOATS * sizeof (float), find_median (large), link->latency);
  return TRUE;
}

/* One for each backend in use, the CPU's apart. */
static GPtrArray *
list_real_devices (const PvMachine *machine, const PvDevice **cpu)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *others = g_ptr_array_new ();

  for (const PvDevice *device = machine->devices; device < machine->devices + machine->n_devices; device++)
    if (g_str_equal (device->backend, PV_BACKEND_CPU))
      *cpu = device;
    else if (!pv_device_is_planned (device) && g_hash_table_add (seen, (gpointer) device->backend))
      g_ptr_array_add (others, (gpointer) device);
  return others;
}

PvMeasurements *
pv_calibrate (const PvStudy *study, PvProgressSink *progress, GError **error)
{
  g_autoptr (PvMeasurements) measurements = pv_measurements_new (study->measurements);
  const PvDevice *cpu = NULL;
  g_autoptr (GPtrArray) others = list_real_devices (study->machine, &cpu);
  const PvDevice *const *gpus = (const PvDevice *const *) others->pdata;
  PvLinkSpeed *links = measurements->links;
  Calibrator self = { .measurements = measurements,
                      .progress = progress,
                      .n_devices = others->len + (cpu != NULL) };

  if (self.n_devices == 0)
    {
      g_set_error (error, PV_ERROR, PV_ERROR_RUN,
                   _ ("the machine has only planned devices, so there is nothing to measure"));
      return NULL;
    }
  if (cpu && !measure_device (&self, cpu, error))
    return NULL;
  for (guint i = 0; i < others->len; i++)
    if (!measure_device (&self, gpus[i], error))
      return NULL;
  if (others->len > 0
      && !measure_link (&self, PV_BACKEND_CPU, gpus[0]->backend, &links[PV_ROUTE_HOST], error))
    return NULL;
  if (others->len > 1
      && !measure_link (&self, gpus[0]->backend, gpus[1]->backend, &links[PV_ROUTE_PEER], error))
    return NULL;
  return g_steal_pointer (&measurements);
}

PvStudy *
pv_study_learn (const PvStudy *study, const PvTimeline *timeline)
{
  g_autoptr (PvMeasurements) measurements = pv_measurements_new (study->measurements);
  const PvWorkload *workload = pv_study_get_workload (study);
  gboolean has_any = FALSE;

  if (timeline->step != study->step)
    return NULL;
  for (guint task = 0; task < workload->n_tasks; task++)
    {
      guint node = workload->nodes[task];
      const PvDevice *device = pv_placement_get_device (timeline->placement, node);
      const PvNodeTime *time = &timeline->times[node];

      if (pv_device_is_planned (device))
        continue;
      pv_measurements_edit_times (measurements, study->shapes, study->step, device->backend)[node] =
          (double) (time->in_step ? time->in_step : time->in_set_up) / NS_PER_US;
      has_any = TRUE;
    }
  return has_any ? pv_study_with_measurements (study, measurements) : NULL;
}
