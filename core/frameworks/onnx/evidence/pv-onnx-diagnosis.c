/* What a log of ONNX Runtime means, as far as that can be told without the model. */
#include "core/base/pv-text.h"
#include "core/frameworks/onnx/evidence/pv-onnx-record.h"
#include "core/frameworks/onnx/tables/pv-onnx-tables.h"

/* The nodes that fell back for one cause, and are of one op. */
typedef struct
{
  PvSymptomKind kind;
  const char *op;
  GHashTable *names;
} Tally;

static void
clear_symptom (gpointer data)
{
  PvSymptom *symptom = data;

  g_free (symptom->subject);
  g_free (symptom->text);
}

/* Takes @text. */
static void
add_symptom (GArray *symptoms, PvSymptomKind kind, const char *subject, guint count, char *text)
{
  PvSymptom symptom = { .kind = kind, .subject = g_strdup (subject), .count = count, .text = text };

  g_array_append_val (symptoms, symptom);
}

static char *
explain_refusal (gconstpointer refusal)
{
  const PvOnnxFallback *failure = refusal;

  return g_strdup_printf (
      _ ("No provider has a kernel for the %s '%s' at its opset and with its types, so the model does not "
         "load. Open the model to see which opsets and types have one."),
      failure->op, failure->name);
}

static char *
explain_fallback (const Tally *tally)
{
  const PvOnnxOp *op = pv_onnx_find_op (PV_ONNX_DEFAULT_DOMAIN, tally->op);

  if (tally->kind == PV_SYMPTOM_SHAPE_ARITHMETIC)
    return g_strdup (
        _ ("These work on shapes, which ONNX Runtime keeps on the CPU on purpose. That does no harm."));
  if (tally->kind == PV_SYMPTOM_REFUSED_ATTRIBUTE)
    return g_strdup_printf (_ ("CUDA has a kernel for %s, but refuses one of the attributes."), tally->op);
  if (op && op->cuda.n > 0)
    return g_strdup_printf (
        _ ("CUDA has a kernel for %s, but not for this type or opset. Open the model to see which have one."),
        tally->op);
  return g_strdup_printf (_ ("CUDA has no kernel for %s."), tally->op);
}

static void
free_tally (gpointer data)
{
  g_autofree Tally *tally = data;

  g_hash_table_unref (tally->names);
}

/* A new array that owns pointers to Tally. */
static GPtrArray *
tally_fallbacks (const GArray *fallbacks)
{
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GPtrArray *tallies = g_ptr_array_new_with_free_func (free_tally);

  for (guint i = 0; i < fallbacks->len; i++)
    {
      const PvOnnxFallback *fallback = &g_array_index (fallbacks, PvOnnxFallback, i);
      g_autofree char *key = g_strconcat (pv_symptom_kind_get_key (fallback->kind), " ", fallback->op, NULL);
      Tally *tally = g_hash_table_lookup (by_key, key);

      if (!tally)
        {
          tally = g_new (Tally, 1);
          *tally = (Tally){ .kind = fallback->kind,
                            .op = fallback->op,
                            .names = g_hash_table_new (g_str_hash, g_str_equal) };
          g_ptr_array_add (tallies, tally);
          g_hash_table_insert (by_key, g_steal_pointer (&key), tally);
        }
      g_hash_table_add (tally->names, (gpointer) fallback->name);
    }
  return tallies;
}

static void
add_fallbacks (GArray *symptoms, const PvOnnxRecord *record)
{
  g_autoptr (GPtrArray) tallies = tally_fallbacks (record->fallbacks);

  for (guint i = 0; i < tallies->len; i++)
    {
      const Tally *tally = tallies->pdata[i];

      add_symptom (symptoms, tally->kind, tally->op, g_hash_table_size (tally->names),
                   explain_fallback (tally));
    }
}

static void
add_warnings (GArray *symptoms, const PvObservation *observation, gboolean has_graph)
{
  const PvOnnxRecord *record = observation->details;
  guint n_copies = (guint) CLAMP (observation->n_copies, 0, G_MAXINT);

  if (n_copies > 0 && !has_graph)
    add_symptom (
        symptoms, PV_SYMPTOM_COPIES, "Memcpy", 0,
        g_strdup_printf (
            ngettext ("ONNX Runtime adds %u copy between the CPU and the GPU, mostly around nodes that "
                      "CUDA has no kernel for. Open the model to see it.",
                      "ONNX Runtime adds %u copies between the CPU and the GPU, mostly around nodes that "
                      "CUDA has no kernel for. Open the model to see each of them.",
                      n_copies),
            n_copies));
  if (record->warns_of_cpu && n_copies == 0)
    add_symptom (
        symptoms, PV_SYMPTOM_SHAPE_ARITHMETIC, "", 0,
        g_strdup (_ (
            "Some nodes are on the CPU, but there is no warning of Memcpy nodes. That is the mark of shape "
            "arithmetic, which does no harm.")));
}

static void
add_providers (GArray *symptoms, const PvOnnxRecord *record)
{
  if (record->lacks_cuda)
    add_symptom (
        symptoms, PV_SYMPTOM_NO_GPU, PV_ONNX_CUDA_PROVIDER, 0,
        g_strdup (
            _ ("The CUDA provider could not be loaded, so everything runs on the CPU. It takes the package "
               "onnxruntime-gpu, and the releases of CUDA and cuDNN that it was built for.")));
  else if (record->sole_device && g_str_has_suffix (record->sole_device, "CPU:0")
           && record->fallbacks->len == 0)
    add_symptom (
        symptoms, PV_SYMPTOM_NO_GPU, PV_ONNX_CUDA_PROVIDER, 0,
        g_strdup (
            _ ("Every node is on the CPU. Give the session providers=[\"CUDAExecutionProvider\"], from the "
               "package onnxruntime-gpu.")));
}

static int
compare_kinds (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE (((const PvSymptom *) a)->kind, ((const PvSymptom *) b)->kind);
}

static GArray *
list_symptoms (const PvObservation *observation, gboolean has_graph)
{
  const PvOnnxRecord *record = observation->details;
  GArray *symptoms = g_array_new (FALSE, FALSE, sizeof (PvSymptom));

  g_array_set_clear_func (symptoms, clear_symptom);
  for (guint i = 0; i < observation->refusals->len; i++)
    {
      const PvOnnxFallback *failure = observation->refusals->pdata[i];

      add_symptom (symptoms, PV_SYMPTOM_REFUSAL, failure->name, 0, explain_refusal (failure));
    }
  add_providers (symptoms, record);
  add_warnings (symptoms, observation, has_graph);
  if (!has_graph)
    add_fallbacks (symptoms, record);
  if (record->n_earlier_sessions > 0)
    add_symptom (symptoms, PV_SYMPTOM_REMARK, "", 0,
                 g_strdup_printf (_ ("The log is of %u sessions, and only the last has been read."),
                                  record->n_earlier_sessions + 1));
  if (symptoms->len > 1)
    g_array_sort (symptoms, compare_kinds);
  return symptoms;
}

static char *
dup_summary (const PvObservation *observation)
{
  const PvOnnxRecord *record = observation->details;
  g_autoptr (GArray) census = pv_observation_take_census (observation);
  guint n_nodes = 0;
  guint n_on_cpu = 0;

  if (record->sole_device)
    return g_strdup (g_str_has_suffix (record->sole_device, "GPU:0") ? _ ("Every node is on the GPU.")
                                                                     : _ ("Every node is on the CPU."));
  if (!record->is_complete)
    return observation->refusals->len > 0
               ? NULL
               : g_strdup (_ (
                   "The log does not list the nodes. It does with SessionOptions.log_severity_level = 0."));

  for (guint i = 0; i < census->len; i++)
    {
      const PvCensusRow *row = &g_array_index (census, PvCensusRow, i);

      n_nodes += row->count;
      n_on_cpu += g_str_has_suffix (row->device, "CPU:0") ? row->count : 0;
    }
  return g_strdup_printf (
      ngettext ("%u of %u node is on the CPU.", "%u of %u nodes are on the CPU.", n_nodes), n_on_cpu,
      n_nodes);
}

/* Its log does not name cards. */
static char *
describe_card (const PvObservation *observation, const char *device)
{
  return NULL;
}

const PvDiagnoser pv_onnx_diagnoser = {
  .title = "ONNX Runtime",
  .match = pv_onnx_match,
  .list_symptoms = list_symptoms,
  .dup_summary = dup_summary,
  .describe_card = describe_card,
  .explain_refusal = explain_refusal,
  .free_refusal = g_free,
};
