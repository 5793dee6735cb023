/* A log comes pasted, with other output around it and with or without the head of each line. */
#include <string.h>

#include "core/base/pv-error.h"
#include "core/frameworks/onnx/evidence/pv-onnx-record.h"
#include "core/frameworks/onnx/tables/pv-onnx-tables.h"

/* What a line starts with, up to the message: "DATE TIME [I:onnxruntime:ID, FILE:LINE FUNCTION] ". */
#define HEAD_PATTERN "^.*?\\[[VIWEF]:onnxruntime:[^\\]]*\\]"

#define SESSION_START "Session Options {"

typedef struct
{
  PvObservation *observation;
  PvOnnxRecord *record;
  GHashTable *warnings; /* of copies, which another session of the same model would repeat */
  gint64 n_warned;
  gint64 n_listed_copies;
  const char *listed_device; /* of the list that is being read */
  gint64 n_left;             /* in that list */
} Scanner;

typedef gboolean (*ReadFunc) (Scanner *self, const GMatchInfo *match, GError **error);

/* The text of a group of @match, in the observation's arena. */
static const char *
fetch (const Scanner *self, const GMatchInfo *match, int group)
{
  return pv_arena_keep (self->observation->arena, g_match_info_fetch (match, group), g_free);
}

static gint64
fetch_count (const Scanner *self, const GMatchInfo *match, int group)
{
  return g_ascii_strtoll (fetch (self, match, group), NULL, 10);
}

/* For the lines that are written only where CUDA is at work. */
static void
add_both_providers (const Scanner *self)
{
  pv_onnx_add_provider (self->observation, PV_ONNX_CPU_PROVIDER, NULL);
  pv_onnx_add_provider (self->observation, PV_ONNX_CUDA_PROVIDER, NULL);
}

static void
add_fallback (const Scanner *self, PvSymptomKind kind, const char *op, const char *name)
{
  PvOnnxFallback fallback = { .kind = kind, .op = op, .name = name };

  add_both_providers (self);
  g_array_append_val (self->record->fallbacks, fallback);
}

static gboolean
read_missing_kernel (Scanner *self, const GMatchInfo *match, GError **error)
{
  add_fallback (self, PV_SYMPTOM_NO_KERNEL, fetch (self, match, 1), fetch (self, match, 2));
  return TRUE;
}

static gboolean
read_refused_kernel (Scanner *self, const GMatchInfo *match, GError **error)
{
  add_fallback (self, PV_SYMPTOM_REFUSED_ATTRIBUTE, fetch (self, match, 1), fetch (self, match, 2));
  return TRUE;
}

static gboolean
read_shape_arithmetic (Scanner *self, const GMatchInfo *match, GError **error)
{
  add_fallback (self, PV_SYMPTOM_SHAPE_ARITHMETIC, "", fetch (self, match, 1));
  return TRUE;
}

static gboolean
read_copy (Scanner *self, const GMatchInfo *match, GError **error)
{
  const char *cpu = pv_onnx_add_provider (self->observation, PV_ONNX_CPU_PROVIDER, NULL);
  const char *gpu = pv_onnx_add_provider (self->observation, fetch (self, match, 3), error);
  gboolean is_to_host = g_str_equal (fetch (self, match, 1), "To");
  PvTransfer transfer = {
    .tensor = fetch (self, match, 2),
    .from = is_to_host ? gpu : cpu,
    .to = is_to_host ? cpu : gpu,
    .bytes = PV_UNKNOWN,
  };

  if (!gpu)
    return FALSE;
  g_array_append_val (self->observation->transfers, transfer);
  return TRUE;
}

static gboolean
read_copy_warning (Scanner *self, const GMatchInfo *match, GError **error)
{
  add_both_providers (self);
  if (g_hash_table_add (self->warnings, g_match_info_fetch (match, 0)))
    self->n_warned += fetch_count (self, match, 1);
  return pv_onnx_add_provider (self->observation, fetch (self, match, 2), error) != NULL;
}

static gboolean
read_cpu_warning (Scanner *self, const GMatchInfo *match, GError **error)
{
  add_both_providers (self);
  self->record->warns_of_cpu = TRUE;
  return TRUE;
}

static gboolean
read_missing_provider (Scanner *self, const GMatchInfo *match, GError **error)
{
  pv_onnx_add_provider (self->observation, PV_ONNX_CPU_PROVIDER, NULL);
  self->record->lacks_cuda = TRUE;
  return TRUE;
}

static gboolean
read_failure (Scanner *self, const GMatchInfo *match, GError **error)
{
  PvOnnxFallback failure = { .kind = PV_SYMPTOM_REFUSAL,
                             .op = fetch (self, match, 1),
                             .name = fetch (self, match, 2) };

  add_both_providers (self);
  g_ptr_array_add (self->observation->refusals, g_memdup2 (&failure, sizeof failure));
  return TRUE;
}

static gboolean
read_sole_provider (Scanner *self, const GMatchInfo *match, GError **error)
{
  self->record->sole_device = pv_onnx_add_provider (self->observation, fetch (self, match, 1), error);
  self->record->n_sole_nodes = fetch_count (self, match, 2);
  self->record->is_complete = TRUE;
  return self->record->sole_device != NULL;
}

static gboolean
read_list_heading (Scanner *self, const GMatchInfo *match, GError **error)
{
  self->listed_device = pv_onnx_add_provider (self->observation, fetch (self, match, 1), error);
  self->n_left += fetch_count (self, match, 2);
  self->record->is_complete = TRUE;
  return self->listed_device != NULL;
}

static gboolean
read_listed_node (Scanner *self, const GMatchInfo *match, GError **error)
{
  PvSighting sighting = { .device = self->listed_device, .length = PV_UNKNOWN };

  if (self->n_left == 0)
    return TRUE;
  sighting.op = fetch (self, match, 1);
  sighting.name = fetch (self, match, 2);
  sighting.is_added = pv_onnx_is_added_name (sighting.name);
  g_array_append_val (self->observation->sightings, sighting);
  self->n_left--;
  if (g_str_has_prefix (sighting.op, "Memcpy"))
    self->n_listed_copies++;
  return TRUE;
}

static gboolean
read_level (Scanner *self, const GMatchInfo *match, GError **error)
{
  self->observation->runtime = fetch_count (self, match, 1) == 0 ? "off" : "on";
  return TRUE;
}

static const struct
{
  const char *pattern;
  ReadFunc read;
} messages[] = {
  { .pattern = "CUDA kernel not found in registries for Op type: (\\S+) node name: ?(.*)",
    .read = read_missing_kernel },
  { .pattern = "CUDA kernel not supported\\. .* Op type: (\\S+) node name: ?(.*)",
    .read = read_refused_kernel },
  { .pattern = "Force fallback to CPU execution for node: (.*) because the CPU",
    .read = read_shape_arithmetic },
  { .pattern = "Add Memcpy(From|To)Host (?:after|before) (?:InsertedPrecisionFreeCast_)?(.*?)"
               "(?:/duplicated(?:_token_\\d+)?)? for (\\w+ExecutionProvider)",
    .read = read_copy },
  { .pattern = "\\b(\\d{1,9}) Memcpy nodes are added to the graph .*?for (\\w+ExecutionProvider)",
    .read = read_copy_warning },
  { .pattern = "Some nodes were not assigned to the preferred execution providers",
    .read = read_cpu_warning },
  { .pattern = "Failed to create CUDAExecutionProvider|'CUDAExecutionProvider' is not in available provider",
    .read = read_missing_provider },
  { .pattern = "Could not find an implementation for (\\w+)\\(\\d+\\) node with name '(.*?)'",
    .read = read_failure },
  { .pattern = "All nodes placed on \\[(\\w+)\\]\\. Number of nodes: (\\d{1,9})",
    .read = read_sole_provider },
  { .pattern = "Node\\(s\\) placed on \\[(\\w+)\\]\\. Number of nodes: (\\d{1,9})",
    .read = read_list_heading },
  { .pattern = "graph_optimization_level:(\\d{1,2})", .read = read_level },
  { .pattern = "^([A-Z]\\w*) \\((.*)\\)$", .read = read_listed_node },
};

static gboolean
read_message (Scanner *self, const GPtrArray *regexes, const char *message, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (messages); i++)
    {
      g_autoptr (GMatchInfo) match = NULL;

      if (g_regex_match (regexes->pdata[i], message, 0, &match))
        return messages[i].read (self, match, error);
    }
  return TRUE;
}

/* What has no kernel for the CPU either is expanded, and so need not end up there. */
static gboolean
may_be_expanded (const char *name)
{
  const PvOnnxOp *op = pv_onnx_find_op (PV_ONNX_DEFAULT_DOMAIN, name);

  return op && op->cpu.n == 0;
}

/* Without the lists of the verbose log, the fallbacks are all that is known of any node. */
static void
sight_fallbacks (const Scanner *self)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  const GArray *fallbacks = self->record->fallbacks;

  for (guint i = 0; i < fallbacks->len; i++)
    {
      const PvOnnxFallback *fallback = &g_array_index (fallbacks, PvOnnxFallback, i);
      PvSighting sighting = {
        .name = fallback->name,
        .op = fallback->op,
        .device = pv_onnx_add_provider (self->observation, PV_ONNX_CPU_PROVIDER, NULL),
        .length = PV_UNKNOWN,
      };

      if (fallback->name[0] && !may_be_expanded (fallback->op)
          && g_hash_table_add (seen, (gpointer) fallback->name))
        g_array_append_val (self->observation->sightings, sighting);
    }
}

static void
finish (const Scanner *self)
{
  PvObservation *observation = self->observation;

  if (self->n_left > 0)
    self->record->is_complete = FALSE;
  if (observation->sightings->len == 0 && !self->record->sole_device)
    sight_fallbacks (self);
  if (observation->transfers->len > 0 || self->n_warned > 0)
    observation->n_copies = MAX (observation->transfers->len, self->n_warned);
  if (self->record->is_complete)
    observation->n_copies = MAX (observation->n_copies, self->n_listed_copies);
}

static const char *
find_last_session (const char *text, guint *n_earlier)
{
  const char *last = strstr (text, SESSION_START);

  for (const char *next; last && (next = strstr (last + 1, SESSION_START)); last = next)
    ++*n_earlier;
  return *n_earlier > 0 ? last : text;
}

gboolean
pv_onnx_read_log (PvObservation *self, const char *text, GError **error)
{
  PvOnnxRecord *record = self->details;
  g_auto (GStrv) lines = g_strsplit_set (find_last_session (text, &record->n_earlier_sessions), "\r\n", -1);
  g_autoptr (GRegex) head = g_regex_new (HEAD_PATTERN, G_REGEX_RAW, 0, NULL);
  g_autoptr (GPtrArray) regexes = g_ptr_array_new_with_free_func ((GDestroyNotify) g_regex_unref);
  g_autoptr (GHashTable) warnings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Scanner scanner = { .observation = self, .record = record, .warnings = warnings };

  for (guint i = 0; i < G_N_ELEMENTS (messages); i++)
    g_ptr_array_add (regexes, g_regex_new (messages[i].pattern, G_REGEX_RAW, 0, NULL));
  for (guint i = 0; lines[i]; i++)
    {
      g_autofree char *message = g_regex_replace_literal (head, lines[i], -1, 0, "", 0, NULL);

      if (message && !read_message (&scanner, regexes, g_strstrip (message), error))
        return FALSE;
    }
  finish (&scanner);
  return TRUE;
}
