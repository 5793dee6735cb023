#include "core/frameworks/onnx/write/pv-onnx-name-rules.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/pv-text.h"
#include "core/frameworks/onnx/place/pv-onnx-placer.h"

#define MAX_MISSED_NAMED 3

/* An op that runs, and the pattern that holds it so far. */
typedef struct
{
  const char *name;
  const char *own_name; /* the one that ONNX Runtime sees */
  gboolean wants_cpu;
  gboolean gets_cpu;
  gsize length; /* of that pattern */
} Member;

typedef struct
{
  const PvStudy *study;
  GArray *members;
  GHashTable *patterns;
  GPtrArray *for_cpu; /* borrowed from @patterns */
  GPtrArray *for_gpu;
} Writer;

static void
list_members (Writer *self)
{
  const PvStudy *study = self->study;

  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      Member member = {
        .name = study->graph->nodes[node]->name,
        .own_name = pv_onnx_node_get_own_name (study->graph->nodes[node]),
        .wants_cpu = pv_onnx_asks_for_cpu (study->placement->requests[node]),
      };

      if (pv_onnx_get_outcome (study->placement)->choices[node].cause != PV_ONNX_WITH_READERS)
        g_array_append_val (self->members, member);
    }
}

/* The option has no way to quote, and trims each pattern. */
static gboolean
can_be_spelled (const char *pattern)
{
  return pattern[0] && pattern[0] != '=' && !strpbrk (pattern, ",;()") && !g_ascii_isspace (pattern[0])
         && !g_ascii_isspace (pattern[strlen (pattern) - 1]);
}

/* Of two that are equally long the earlier wins, and those for the CPU are written first. */
static gboolean
would_take (const Member *member, const char *pattern, gboolean to_cpu)
{
  gsize length = strlen (pattern);

  return (length > member->length || (length == member->length && to_cpu))
         && strstr (member->own_name, pattern);
}

static gboolean
mends_any (const Writer *self, const char *pattern, gboolean to_cpu)
{
  for (guint i = 0; i < self->members->len; i++)
    {
      const Member *member = &g_array_index (self->members, Member, i);

      if (member->wants_cpu == to_cpu && member->gets_cpu != to_cpu && would_take (member, pattern, to_cpu))
        return TRUE;
    }
  return FALSE;
}

static gboolean
try_pattern (Writer *self, const char *pattern, gboolean to_cpu)
{
  char *kept;

  if (!can_be_spelled (pattern) || g_hash_table_contains (self->patterns, pattern)
      || !mends_any (self, pattern, to_cpu))
    return FALSE;

  kept = g_strdup (pattern);
  g_hash_table_add (self->patterns, kept);
  g_ptr_array_add (to_cpu ? self->for_cpu : self->for_gpu, kept);
  for (guint i = 0; i < self->members->len; i++)
    {
      Member *member = &g_array_index (self->members, Member, i);

      if (!would_take (member, pattern, to_cpu))
        continue;
      member->gets_cpu = to_cpu;
      member->length = strlen (pattern);
    }
  return TRUE;
}

static void
add_scopes (Writer *self)
{
  const PvPins *pins = self->study->document->pins;

  for (guint i = 0; i < pv_pins_get_n_pins (pins); i++)
    {
      const PvPin *pin = pv_pins_get_pin (pins, i);
      g_autofree char *pattern = g_strconcat (pin->scope, "/", NULL);

      if (!pin->node_only)
        try_pattern (self, pattern, pv_onnx_asks_for_cpu (pin->spec));
    }
}

/* A node's whole name beats every other pattern for it, but can take another node along, as "Add" takes
 * "Add_1". */
static void
add_names (Writer *self)
{
  gboolean has_added = TRUE;

  while (has_added)
    {
      has_added = FALSE;
      for (guint i = 0; i < self->members->len; i++)
        {
          const Member *member = &g_array_index (self->members, Member, i);

          if (member->gets_cpu != member->wants_cpu)
            has_added |= try_pattern (self, member->own_name, member->wants_cpu);
        }
    }
}

static void
append_rule (GString *rules, const char *device, const GPtrArray *patterns)
{
  if (patterns->len == 0)
    return;
  g_string_append_printf (rules, "%s%s(", rules->len > 0 ? ";" : "", device);
  for (guint i = 0; i < patterns->len; i++)
    g_string_append_printf (rules, "%s%s", i > 0 ? "," : "", (const char *) patterns->pdata[i]);
  g_string_append_c (rules, ')');
}

char *
pv_onnx_dup_name_rules (const PvStudy *study, GPtrArray *missed)
{
  g_autoptr (GArray) members = g_array_new (FALSE, FALSE, sizeof (Member));
  g_autoptr (GHashTable) patterns = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) for_cpu = g_ptr_array_new ();
  g_autoptr (GPtrArray) for_gpu = g_ptr_array_new ();
  Writer self = {
    .study = study, .members = members, .patterns = patterns, .for_cpu = for_cpu, .for_gpu = for_gpu
  };
  GString *rules = g_string_new (NULL);

  list_members (&self);
  add_scopes (&self);
  add_names (&self);
  for (guint i = 0; i < members->len; i++)
    if (g_array_index (members, Member, i).gets_cpu != g_array_index (members, Member, i).wants_cpu)
      g_ptr_array_add (missed, (gpointer) g_array_index (members, Member, i).name);

  append_rule (rules, "cpu", for_cpu);
  append_rule (rules, "gpu", for_gpu);
  return g_string_free (rules, FALSE);
}

static void
append_comment (GString *code, const char *sentence)
{
  gsize start = g_string_append (code, "# ")->len;

  g_string_append_c (pv_text_escape_controls (g_string_append (code, sentence), start), '\n');
}

static gboolean
uses_second_gpu (const PvStudy *study)
{
  const PvOnnxOutcome *outcome = pv_onnx_get_outcome (study->placement);

  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (outcome->choices[node].cause == PV_ONNX_ON_CUDA && study->placement->devices[node] != outcome->gpu)
      return TRUE;
  return FALSE;
}

static void
append_cautions (GString *code, const PvStudy *study, const GPtrArray *missed)
{
  g_autofree char *list = pv_text_list (missed, MAX_MISSED_NAMED);
  g_autofree char *advice =
      g_strdup_printf (_ ("No name singles out %s. Write the pins into a copy of the model instead."), list);

  if (missed->len > 0)
    append_comment (code, advice);
  if (uses_second_gpu (study))
    append_comment (code, _ ("One session uses only one GPU, so the pins to another are left out."));
  for (guint i = 0; i < study->hazards->len; i++)
    append_comment (code, pv_problems_get (study->hazards, i)->message);
}

/* A JSON string is a Python one too. */
char *
pv_onnx_dup_pin_code (const PvStudy *study)
{
  g_autoptr (GPtrArray) missed = g_ptr_array_new ();
  g_autofree char *rules = pv_onnx_dup_name_rules (study, missed);
  g_autofree char *valid = g_utf8_make_valid (rules, -1);
  g_autoptr (json_t) json = json_string (valid);
  char *quoted = json_dumps (json, JSON_ENCODE_ANY);
  GString *code = g_string_new (NULL);

  append_cautions (code, study, missed);
  g_string_append_printf (code,
                          "options = onnxruntime.SessionOptions()\n"
                          "options.add_session_config_entry(\"session.name_based_layer_assignment\", %s)\n",
                          quoted);
  free (quoted);
  return g_string_free (code, FALSE);
}
