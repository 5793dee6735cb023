#include "core/layers/pv-layer-runs.h"

#include "core/layers/pv-layer-map-private.h"

/* A device and its lead, as in Boyer and Moore's vote for a majority. */
typedef struct
{
  guint device;
  guint lead;
} Vote;

guint *
pv_layer_map_dup_devices (const PvLayerMap *self, const PvPlacement *placement)
{
  g_autofree Vote *votes = g_new0 (Vote, self->n_links + 1);
  guint *devices = g_new0 (guint, self->n_links + 1);

  g_return_val_if_fail (placement->typing == self->typing, devices);

  for (guint node = 0; node < self->typing->graph->n_nodes; node++)
    {
      guint link = pv_layer_map_get_link_of (self, node);
      guint device = placement->devices[node];

      if (link == PV_NONE || device == PV_NONE || !self->step->runs[node] || self->follows[node])
        continue;
      if (votes[link].lead == 0)
        votes[link].device = device;
      if (votes[link].device == device)
        votes[link].lead++;
      else
        votes[link].lead--;
    }
  for (guint link = 0; link < self->n_links; link++)
    devices[link] = votes[link].device;
  return devices;
}

GArray *
pv_layer_map_list_runs (const PvLayerMap *self, const guint *devices)
{
  GArray *runs = g_array_new (FALSE, FALSE, sizeof (PvLayerRun));

  for (guint link = 0; link < self->n_links; link++)
    {
      PvLayerRun run = { .first = link, .last = link, .device = devices[link] };

      if (link > 0 && devices[link - 1] == run.device)
        g_array_index (runs, PvLayerRun, runs->len - 1).last = link;
      else
        g_array_append_val (runs, run);
    }
  return runs;
}

/* The length of "b4_" in "b4_attn": up to the next word after @start that has a digit, if more than a number
 * follows it. Else 0. */
static gsize
measure_block (const char *title, gsize start)
{
  const char *digit = title + start + strcspn (title + start, G_CSET_DIGITS);
  const char *end = digit + strcspn (digit, "_");

  if (end[strspn (end, "_" G_CSET_DIGITS)] == '\0')
    return 0;
  return (gsize) (end - title) + 1;
}

/* A new pattern for the first @length bytes of the name of the layer at @link, if that matches only layers of
 * @run, and more than one; else NULL. Sets @last to the place of the last of those that follow each other. */
static char *
try_block_pattern (const PvLayerMap *self, const PvLayerRun *run, guint link, gsize length, guint *last)
{
  const char *title = pv_layer_map_get_link (self, link)->title;
  g_autofree char *pattern = g_strdup_printf ("%.*s*", (int) length, title);
  g_autofree guint8 *is_matched = NULL;
  guint n_matched = 0;

  is_matched = pv_layer_map_match (self, pattern, NULL);
  for (guint layer = 1; is_matched && layer < self->n_layers; layer++)
    {
      if (!is_matched[layer])
        continue;
      if (self->layers[layer].link < run->first || self->layers[layer].link > run->last)
        return NULL;
      n_matched++;
    }
  if (n_matched < 2)
    return NULL;

  while (*last < run->last && is_matched[self->chain[*last + 1]])
    (*last)++;
  return g_steal_pointer (&pattern);
}

/* The same for the widest block that will do: "conv5_*" if it can, and else "conv5_block2_*". */
static char *
dup_block_pattern (const PvLayerMap *self, const PvLayerRun *run, guint link, guint *last)
{
  const char *title = pv_layer_map_get_link (self, link)->title;
  gsize length = (gsize) (pv_layer_get_last_part (title) - title);

  *last = link;
  while ((length = measure_block (title, length)) > 0)
    {
      char *pattern = try_block_pattern (self, run, link, length, last);

      if (pattern)
        return pattern;
    }
  return NULL;
}

/* A new name for one end of @run: that of its block if all of that is in the run, else that of the layer. */
static char *
name_end (const PvLayerMap *self, const PvLayerRun *run, guint link)
{
  guint last;
  g_autofree char *pattern = dup_block_pattern (self, run, link, &last);

  if (pattern)
    return g_strndup (pattern, strlen (pattern) - strlen ("_*"));
  return g_strdup (pv_layer_map_get_link (self, link)->title);
}

/* Without the single ops at its ends, such as those of a metric, whose names mean nothing to the user. */
static PvLayerRun
trim_run (const PvLayerMap *self, const PvLayerRun *run)
{
  PvLayerRun trimmed = *run;

  while (trimmed.first < trimmed.last && pv_layer_map_get_link (self, trimmed.first)->is_op)
    trimmed.first++;
  while (trimmed.first < trimmed.last && pv_layer_map_get_link (self, trimmed.last)->is_op)
    trimmed.last--;
  return pv_layer_map_get_link (self, trimmed.first)->is_op ? *run : trimmed;
}

char *
pv_layer_map_describe_run (const PvLayerMap *self, const PvLayerRun *run)
{
  PvLayerRun named = trim_run (self, run);
  g_autofree char *first = name_end (self, run, named.first);
  g_autofree char *last = name_end (self, run, named.last);

  if (g_str_equal (first, last))
    return g_steal_pointer (&first);
  /* Translators: these are the names of two layers. */
  return g_strdup_printf (_ ("%s to %s"), first, last);
}

GPtrArray *
pv_layer_map_list_patterns (const PvLayerMap *self, const PvLayerRun *run)
{
  GPtrArray *patterns = g_ptr_array_new_with_free_func (g_free);

  for (guint link = run->first; link <= run->last; link++)
    {
      const char *title = pv_layer_map_get_link (self, link)->title;
      g_autofree char *block = dup_block_pattern (self, run, link, &link);

      if (!block)
        g_ptr_array_add (patterns, g_strdup (title));
      else if (!g_ptr_array_find_with_equal_func (patterns, block, g_str_equal, NULL))
        g_ptr_array_add (patterns, g_steal_pointer (&block));
    }
  return patterns;
}
