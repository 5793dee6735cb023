#include "core/place/pv-copies.h"

#include "core/base/pv-text.h"
#include "core/place/pv-host-memory.h"

/* That one reader needs a copy. */
typedef struct
{
  PvCopy copy;
  const PvEdge *edge; /* on which it is shown, or NULL */
} Need;

typedef struct
{
  const PvOptimised *optimised;
  const PvShapes *shapes;
  const PvGraph *graph;
  const guint *devices;
  GArray *between; /* Need */
  GArray *within;
} Finder;

/* Where removed nodes lie between the two ends of a copy, it is shown where their devices change. */
static const PvEdge *
find_crossing (const Finder *self, const PvEdge *edge, guint to)
{
  while (edge && self->devices[edge->from] == to
         && pv_optimised_get_fate (self->optimised, edge->from) == PV_FATE_BYPASSED)
    edge = pv_graph_get_input (self->graph, edge->from, (guint) edge->output);
  return edge;
}

/* @copy has its tensor and both its devices, and to_host says where the reader wants it. */
static void
add_need (Finder *self, PvCopy copy, const PvEdge *edge)
{
  gboolean is_from_host = pv_output_is_in_host_memory (self->optimised, copy.tensor);
  Need need = { .copy = copy, .edge = edge };

  if (copy.from == copy.to && is_from_host == copy.to_host)
    return;

  need.copy.bytes = pv_shapes_get_bytes (self->shapes, copy.tensor);
  need.copy.is_loose = edge == NULL;
  if (copy.from == copy.to)
    {
      g_array_append_val (self->within, need);
      return;
    }
  need.copy.stays_on_host = is_from_host && copy.to_host;
  need.copy.crosses_network =
      pv_machine_get_route (self->optimised->placement->machine, copy.from, copy.to) == PV_ROUTE_NETWORK;
  need.copy.to_host = FALSE;
  need.edge = find_crossing (self, edge, copy.to);
  g_array_append_val (self->between, need);
}

static void
consider_edge (Finder *self, const PvEdge *edge)
{
  PvCopy copy = { .to = self->devices[edge->to] };

  if (pv_edge_is_control (edge))
    return;
  copy.in_step = pv_optimised_has_edge (self->optimised, edge);
  if (!copy.in_step && self->optimised->fates)
    return;

  copy.tensor = pv_optimised_get_source (self->optimised, pv_edge_get_source (edge));
  copy.from = self->devices[copy.tensor.node];
  if (copy.from == PV_NONE || copy.to == PV_NONE)
    return;
  copy.to_host = pv_input_is_in_host_memory (self->optimised, edge);
  add_need (self, copy, edge);
}

static void
consider_delivery (Finder *self, const PvDelivery *delivery)
{
  PvEndpoint wanted = delivery->tensor;
  PvCopy copy = {
    .tensor = pv_optimised_get_source (self->optimised, wanted),
    .to = delivery->device,
    .to_host = pv_delivery_is_in_host_memory (self->optimised, delivery),
    .in_step = TRUE,
  };
  const PvEdge *edge = NULL;

  copy.from = self->devices[copy.tensor.node];
  if (copy.from == PV_NONE)
    return;
  if (pv_optimised_get_fate (self->optimised, wanted.node) == PV_FATE_BYPASSED)
    edge = pv_graph_get_input (self->graph, wanted.node, (guint) wanted.port);
  add_need (self, copy, edge);
}

static void
add_copied_read (Finder *self, const PvCopiedRead *read)
{
  PvRouteKind route = pv_machine_get_route (self->optimised->placement->machine, read->from, read->to);
  Need need = {
    .copy = {
      .tensor = read->tensor,
      .from = read->from,
      .to = read->to,
      .serial = read->serial,
      .bytes = pv_shape_bytes (&pv_shapes_get (self->shapes, read->tensor)->shape, read->dtype),
      .in_step = self->optimised->step->runs[read->edge->to],
      .crosses_network = route == PV_ROUTE_NETWORK,
    },
    .edge = read->edge,
  };

  g_array_append_val (self->between, need);
}

static void
find_needs (Finder *self)
{
  const GArray *copied_reads = self->optimised->placement->copied_reads;
  const GArray *deliveries = self->optimised->deliveries;

  if (copied_reads)
    {
      for (guint i = 0; i < copied_reads->len; i++)
        add_copied_read (self, &g_array_index (copied_reads, PvCopiedRead, i));
      return;
    }

  for (guint i = 0; i < self->graph->n_edges; i++)
    consider_edge (self, &self->graph->edges[i]);
  for (guint i = 0; i < deliveries->len; i++)
    consider_delivery (self, &g_array_index (deliveries, PvDelivery, i));
}

/* Also for two Need, each of which starts with its copy. */
static int
compare_copies (gconstpointer a, gconstpointer b)
{
  const PvCopy *x = a;
  const PvCopy *y = b;

  if (x->tensor.node != y->tensor.node)
    return PV_COMPARE (x->tensor.node, y->tensor.node);
  if (x->tensor.port != y->tensor.port)
    return PV_COMPARE (x->tensor.port, y->tensor.port);
  if (x->to != y->to)
    return PV_COMPARE (x->to, y->to);
  return PV_COMPARE (x->serial, y->serial);
}

/* One copy serves all the readers on a device. Returns a new array of PvCopy, and a new @by_edge. */
static GArray *
merge_needs (GArray *needs, const PvGraph *graph, guint **by_edge)
{
  GArray *copies = g_array_new (FALSE, FALSE, sizeof (PvCopy));

  *by_edge = g_new (guint, graph->n_edges);
  for (guint i = 0; i < graph->n_edges; i++)
    (*by_edge)[i] = PV_NONE;

  g_array_sort (needs, compare_copies);
  for (guint i = 0; i < needs->len; i++)
    {
      const Need *need = &g_array_index (needs, Need, i);
      PvCopy *copy;

      if (i == 0 || compare_copies (need - 1, need) != 0)
        g_array_append_val (copies, need->copy);
      copy = pv_copies_get (copies, copies->len - 1);
      copy->in_step |= need->copy.in_step;
      copy->stays_on_host &= need->copy.stays_on_host;
      copy->is_loose &= need->copy.is_loose;
      if (need->edge)
        (*by_edge)[need->edge - graph->edges] = copies->len - 1;
    }
  return copies;
}

guint
pv_copies_find (const PvCopies *self, PvEndpoint tensor, guint to)
{
  PvCopy wanted = { .tensor = tensor, .to = to };
  guint index;

  return g_array_binary_search (self->between, &wanted, compare_copies, &index) ? index : PV_NONE;
}

PvCopies *
pv_copies_new (const PvOptimised *optimised, const PvShapes *shapes)
{
  const PvGraph *graph = optimised->placement->typing->graph;
  g_autoptr (GArray) between = g_array_new (FALSE, FALSE, sizeof (Need));
  g_autoptr (GArray) within = g_array_new (FALSE, FALSE, sizeof (Need));
  Finder finder = {
    .optimised = optimised,
    .shapes = shapes,
    .graph = graph,
    .devices = optimised->placement->devices,
    .between = between,
    .within = within,
  };
  PvCopies *self = g_atomic_rc_box_new0 (PvCopies);

  find_needs (&finder);
  self->between = merge_needs (between, graph, &self->by_edge);
  self->within = merge_needs (within, graph, &self->within_by_edge);
  self->feeds = pv_list_feed_copies (optimised, shapes);
  for (guint i = 0; i < self->between->len; i++)
    {
      const PvCopy *copy = pv_copies_get (self->between, i);

      pv_copy_total_add (copy->in_step ? &self->in_step : &self->outside, copy);
    }
  return self;
}

PvCopies *
pv_copies_ref (PvCopies *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvCopies *self = data;

  g_array_unref (self->between);
  g_array_unref (self->within);
  g_array_unref (self->feeds);
  g_free (self->by_edge);
  g_free (self->within_by_edge);
}

void
pv_copies_unref (PvCopies *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

static int
compare_links (gconstpointer a, gconstpointer b)
{
  const PvCopyTotal *x = &(*(const PvLinkTotal *const *) a)->in_step;
  const PvCopyTotal *y = &(*(const PvLinkTotal *const *) b)->in_step;

  if (x->bytes != y->bytes)
    return PV_COMPARE (y->bytes, x->bytes);
  return PV_COMPARE (y->count, x->count);
}

GPtrArray *
pv_copies_list_links (const PvCopies *self)
{
  g_autoptr (GHashTable) by_ends = g_hash_table_new (NULL, NULL);
  GPtrArray *links = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < self->between->len; i++)
    {
      const PvCopy *copy = pv_copies_get (self->between, i);
      gpointer ends = GUINT_TO_POINTER (copy->from * PV_MAX_DEVICES + copy->to);
      PvLinkTotal *link = g_hash_table_lookup (by_ends, ends);

      if (!link)
        {
          link = g_new (PvLinkTotal, 1);
          *link = (PvLinkTotal){ .from = copy->from, .to = copy->to };
          g_ptr_array_add (links, link);
          g_hash_table_insert (by_ends, ends, link);
        }
      pv_copy_total_add (copy->in_step ? &link->in_step : &link->outside, copy);
    }
  g_ptr_array_sort (links, compare_links);
  return links;
}

void
pv_copy_total_add (PvCopyTotal *self, const PvCopy *copy)
{
  self->count++;
  if (copy->bytes == PV_UNKNOWN)
    self->n_unknown++;
  self->bytes += CLAMP (copy->bytes, 0, G_MAXINT64 - self->bytes);
}

char *
pv_copy_total_dup_size (const PvCopyTotal *self)
{
  g_autofree char *known = NULL;

  if (self->n_unknown == 0)
    return pv_text_size (self->bytes);
  if (self->n_unknown == self->count)
    return pv_text_size (PV_UNKNOWN);

  known = pv_text_size (self->bytes);
  return g_strconcat (known, " + ?", NULL);
}

/* The few sizes that are known tend to be those of scalars, so their sum would mislead. */
static char *
dup_size_after_count (const PvCopyTotal *self)
{
  if (self->n_unknown == 0 || self->n_unknown == self->count)
    return pv_copy_total_dup_size (self);
  /* Translators: this follows a number of copies. */
  return g_strdup_printf (_ ("%u of unknown size"), self->n_unknown);
}

char *
pv_copy_total_to_string (const PvCopyTotal *self)
{
  g_autofree char *size = dup_size_after_count (self);

  if (self->count == 0)
    return g_strdup (_ ("no copies"));
  /* Translators: %s is their size. */
  return g_strdup_printf (ngettext ("%u copy, %s", "%u copies, %s", self->count), self->count, size);
}

char *
pv_copy_total_dup_per_run (const PvCopyTotal *self)
{
  g_autofree char *size = dup_size_after_count (self);

  if (self->count == 0)
    return g_strdup (_ ("no copies between devices"));
  return g_strdup_printf (ngettext ("%u copy per run, %s", "%u copies per run, %s", self->count), self->count,
                          size);
}
