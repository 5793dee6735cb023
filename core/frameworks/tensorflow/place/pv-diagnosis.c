#include "core/frameworks/tensorflow/place/pv-diagnosis.h"

#include "core/base/pv-error.h"
#include "core/base/pv-text.h"
#include "core/frameworks/tensorflow/ops/pv-tf-ops.h"
#include "core/ops/pv-kernel-text.h"

#define MAX_CARDS_LISTED 16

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

static gboolean
is_cpu (const char *device)
{
  return strstr (device, "/device:CPU:") != NULL;
}

static gboolean
has_accelerator (const PvObservation *observation)
{
  for (guint i = 0; i < observation->devices->len; i++)
    if (!is_cpu (observation->devices->pdata[i]))
      return TRUE;
  return FALSE;
}

/* Arguments, results and the like do no work. What the optimiser has fused does. */
static gboolean
is_bookkeeping (const char *op)
{
  return g_str_equal (op, "NoOp")
         || (op[0] == '_' && !g_str_has_prefix (op, "_Fused") && !g_str_has_prefix (op, "_Mkl"));
}

static PvSymptomKind
judge_op (const char *op)
{
  const PvOpDef *def = pv_tf_find_op_def (op);

  if (!def)
    return PV_SYMPTOM_UNKNOWN_OP;
  return pv_op_def_has_kernels (def, "GPU") ? PV_SYMPTOM_HAS_KERNEL : PV_SYMPTOM_NO_KERNEL;
}

static char *
explain_op (const char *op)
{
  const PvOpDef *def = pv_tf_find_op_def (op);
  g_autofree char *types = def ? pv_op_def_describe_kernel_types (def, "GPU") : NULL;

  if (!op[0])
    return g_strdup (_ ("The log does not give their ops."));
  if (!def)
    return g_strdup_printf (_ ("%s is not in the kernel tables, so it may be a custom op or a function."),
                            op);
  if (def->roles & PV_ROLE_DATASET)
    return g_strdup_printf (_ ("%s is part of an input pipeline, which TensorFlow runs on the CPU."), op);
  if (!pv_op_def_has_kernels (def, "GPU"))
    return g_strdup_printf (_ ("%s has no GPU kernel, so it can only be on the CPU."), op);
  if (types)
    return g_strdup_printf (
        /* Translators: an op, and a clause such as "T is int32 or int64". */
        _ ("%s has GPU kernels only where %s. Either the type here is another, or a device "
           "scope or a colocation keeps it on the CPU."),
        op, types);
  return g_strdup_printf (
      _ ("%s has a GPU kernel, so a device scope, a colocation or a neighbour keeps it on the CPU."), op);
}

static int
compare_symptoms (gconstpointer a, gconstpointer b)
{
  const PvSymptom *x = a, *y = b;

  if (x->kind != y->kind)
    return PV_COMPARE (x->kind, y->kind);
  return PV_COMPARE (y->count, x->count);
}

static void
add_ops (GArray *symptoms, const PvObservation *observation)
{
  g_autoptr (GArray) census = pv_observation_take_census (observation);
  g_autoptr (GHashTable) index_of_op = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < census->len; i++)
    {
      const PvCensusRow *row = &g_array_index (census, PvCensusRow, i);
      gpointer index;

      if (!is_cpu (row->device) || is_bookkeeping (row->op))
        continue;
      if (g_hash_table_lookup_extended (index_of_op, row->op, NULL, &index))
        {
          g_array_index (symptoms, PvSymptom, GPOINTER_TO_UINT (index)).count += row->count;
          continue;
        }
      g_hash_table_insert (index_of_op, (gpointer) row->op, GUINT_TO_POINTER (symptoms->len));
      add_symptom (symptoms, judge_op (row->op), row->op, row->count, explain_op (row->op));
    }
}

static char *
describe_card (const PvCardSighting *card)
{
  if (card->process[0])
    /* Translators: a number, a model, a bus address and a process id. */
    return g_strdup_printf (_ ("card %s (%s, at %s) in process %s"), card->index, card->model, card->bus,
                            card->process);
  /* Translators: a number, a model and a bus address. */
  return g_strdup_printf (_ ("card %s (%s, at %s)"), card->index, card->model, card->bus);
}

char *
pv_diagnosis_describe_card (const PvObservation *observation, const char *device)
{
  g_autoptr (GPtrArray) cards = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *list = NULL;
  const char *label = strrchr (device, '/') + strlen ("/device:");

  for (guint i = 0; i < observation->cards->len; i++)
    if (g_array_index (observation->cards, PvCardSighting, i).device == device)
      g_ptr_array_add (cards, describe_card (&g_array_index (observation->cards, PvCardSighting, i)));
  if (cards->len == 0)
    return NULL;

  list = pv_text_list (cards, MAX_CARDS_LISTED);
  if (cards->len == 1)
    /* Translators: a device such as GPU:0, and a card. */
    return g_strdup_printf (_ ("%s is %s."), label, list);
  /* Translators: a device such as GPU:0, and a list of cards. */
  return g_strdup_printf (_ ("%s is %s. Each process numbers the cards that it sees from GPU:0."), label,
                          list);
}

static void
add_cards (GArray *symptoms, const PvObservation *observation)
{
  for (guint i = 0; i < observation->devices->len; i++)
    {
      const char *device = observation->devices->pdata[i];
      char *text = pv_diagnosis_describe_card (observation, device);

      if (text)
        add_symptom (symptoms, PV_SYMPTOM_CARD, device, 0, text);
    }
}

GArray *
pv_diagnose (const PvObservation *observation, gboolean has_graph)
{
  GArray *symptoms = g_array_new (FALSE, FALSE, sizeof (PvSymptom));

  g_array_set_clear_func (symptoms, clear_symptom);
  for (guint i = 0; i < observation->refusals->len; i++)
    {
      const PvRefusal *refusal = observation->refusals->pdata[i];

      add_symptom (symptoms, PV_SYMPTOM_REFUSAL, refusal->node ? refusal->node : "", 0,
                   pv_refusal_explain (refusal));
    }
  if (has_graph)
    return symptoms;

  if (has_accelerator (observation))
    add_ops (symptoms, observation);
  else if (observation->sightings->len > 0)
    add_symptom (
        symptoms, PV_SYMPTOM_NO_GPU, "", 0,
        g_strdup (_ ("No GPU is named anywhere. See whether tf.config.list_physical_devices('GPU') lists "
                     "one, and whether CUDA_VISIBLE_DEVICES hides it.")));
  add_cards (symptoms, observation);
  g_array_sort (symptoms, compare_symptoms);
  return symptoms;
}

typedef struct
{
  guint n_seen;
  guint n_on_cpu;
  guint n_without_kernel; /* of those */
} Tally;

static Tally
count_ops (const PvObservation *observation)
{
  g_autoptr (GArray) census = pv_observation_take_census (observation);
  Tally tally = { 0 };

  for (guint i = 0; i < census->len; i++)
    {
      const PvCensusRow *row = &g_array_index (census, PvCensusRow, i);

      if (is_bookkeeping (row->op))
        continue;
      tally.n_seen += row->count;
      if (is_cpu (row->device))
        tally.n_on_cpu += row->count;
      if (is_cpu (row->device) && judge_op (row->op) == PV_SYMPTOM_NO_KERNEL)
        tally.n_without_kernel += row->count;
    }
  return tally;
}

char *
pv_diagnosis_dup_summary (const PvObservation *observation)
{
  Tally tally = count_ops (observation);
  GString *out;

  if (tally.n_seen == 0 && observation->refusals->len > 0)
    return NULL;
  if (tally.n_seen == 0)
    return g_strdup (_ ("No line gives the device of an op. TensorFlow logs those after "
                        "tf.debugging.set_log_device_placement(True)."));
  if (tally.n_on_cpu == 0)
    return g_strdup (_ ("No op that was seen is on the CPU."));

  out = g_string_new (NULL);
  pv_text_add_sentence (out, _ ("Ops that were seen on the CPU: %u of %u."), tally.n_on_cpu, tally.n_seen);
  if (tally.n_without_kernel == tally.n_on_cpu)
    pv_text_add_sentence (out, _ ("None of them has a GPU kernel, so no device scope would move them."));
  else
    pv_text_add_sentence (out, _ ("Those without a GPU kernel: %u."), tally.n_without_kernel);
  return g_string_free (out, FALSE);
}

static char *
explain_refusal (gconstpointer refusal)
{
  return pv_refusal_explain (refusal);
}

static void
free_refusal (gpointer refusal)
{
  pv_refusal_free (refusal);
}

const PvDiagnoser pv_tf_diagnoser = {
  .title = "TensorFlow",
  .list_symptoms = pv_diagnose,
  .dup_summary = pv_diagnosis_dup_summary,
  .describe_card = pv_diagnosis_describe_card,
  .explain_refusal = explain_refusal,
  .free_refusal = free_refusal,
};
