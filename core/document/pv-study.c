#include "core/document/pv-study.h"

#include "core/graph/pv-expand.h"

static GArray *
resolve_targets (const PvDocument *document, const PvTyping *typing)
{
  GArray *targets = g_array_new (FALSE, FALSE, sizeof (PvEndpoint));
  PvEndpoint target;

  for (guint i = 0; i < document->targets->len; i++)
    if (pv_typing_find_tensor (typing, document->targets->pdata[i], &target, NULL))
      g_array_append_val (targets, target);
  return targets;
}

static void
clear_feed (gpointer data)
{
  PvFeed *feed = data;

  pv_tensor_unref (feed->tensor);
}

static GArray *
resolve_feeds (const PvDocument *document, const PvTyping *typing)
{
  GArray *feeds = g_array_new (FALSE, FALSE, sizeof (PvFeed));
  GHashTableIter iter;
  gpointer name, tensor;
  PvFeed feed;

  g_array_set_clear_func (feeds, clear_feed);
  for (g_hash_table_iter_init (&iter, document->feeds); g_hash_table_iter_next (&iter, &name, &tensor);)
    if (pv_typing_find_tensor (typing, name, &feed.at, NULL) && feed.at.port != PV_CONTROL)
      {
        feed.tensor = pv_tensor_ref (tensor);
        g_array_append_val (feeds, feed);
      }
  return feeds;
}

/* @earlier, unless NULL, has the same typing. */
static PvStudy *
run_stages (PvDocument *document, PvTyping *typing, const PvStudy *earlier)
{
  PvStudy *self = g_atomic_rc_box_new0 (PvStudy);
  gboolean same_feeds = earlier && earlier->document->feeds == document->feeds;

  self->document = pv_document_ref (document);
  self->graph = typing->graph;
  self->machine = document->machine;
  self->typing = pv_typing_ref (typing);

  if (same_feeds && earlier->document->targets == document->targets)
    self->step = pv_step_ref (earlier->step);
  else
    {
      g_autoptr (GArray) targets = resolve_targets (document, typing);
      g_autoptr (GArray) feeds = resolve_feeds (document, typing);

      self->step = pv_step_new (typing, targets, feeds);
    }
  self->shapes = same_feeds ? pv_shapes_ref (earlier->shapes) : pv_shapes_new (typing, self->step->feeds);
  self->placement = pv_place (typing, document->pins, document->machine, document->soft);
  self->copies = pv_copies_new (self->placement, self->step, self->shapes);
  return self;
}

PvStudy *
pv_study_new (PvDocument *document, PvTyping *typing)
{
  return run_stages (document, typing, NULL);
}

PvStudy *
pv_study_update (const PvStudy *previous, PvDocument *document)
{
  g_autoptr (PvGraph) expanded = NULL;
  g_autoptr (PvTyping) typing = NULL;

  if (previous->document->graph == document->graph)
    return run_stages (document, previous->typing, previous);

  expanded = pv_graph_expand (document->graph, NULL);
  g_assert (expanded); /* a document's graph has no cycles */
  typing = pv_typing_new (expanded);
  return run_stages (document, typing, NULL);
}

PvStudy *
pv_study_ref (PvStudy *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvStudy *self = data;

  pv_copies_free (self->copies);
  pv_placement_unref (self->placement);
  pv_shapes_unref (self->shapes);
  pv_step_unref (self->step);
  pv_typing_unref (self->typing);
  pv_document_unref (self->document);
}

void
pv_study_unref (PvStudy *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

char *
pv_study_dup_summary (const PvStudy *self)
{
  g_autofree char *in_step = pv_copy_total_to_string (&self->copies->in_step);
  guint n_errors = self->placement->errors->len;
  GString *text = g_string_new (NULL);

  g_string_append_printf (text, ngettext ("%u node", "%u nodes", self->graph->n_nodes), self->graph->n_nodes);
  g_string_append_printf (text, _("  ·  in the step: %s"), in_step);
  if (self->copies->outside.count > 0)
    g_string_append_printf (text, _("  ·  %u outside it"), self->copies->outside.count);
  if (n_errors > 0)
    g_string_append_printf (text, ngettext ("  ·  %u placement error", "  ·  %u placement errors", n_errors),
                            n_errors);
  return g_string_free (text, FALSE);
}
