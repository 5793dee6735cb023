#include "core/report/pv-difference.h"

#include "core/base/pv-text.h"

#define MINUS "−"
#define NS_PER_US 1000

/* PV_NONE for a node that is new. */
static guint
find_old_node (const PvDifference *self, guint node)
{
  if (self->before->graph == self->after->graph)
    return node;
  return pv_graph_find (self->before->graph, self->after->graph->nodes[node]->name);
}

const PvDevice *
pv_difference_get_old_device (const PvDifference *self, guint node)
{
  guint old = find_old_node (self, node);

  return old == PV_NONE ? NULL : pv_placement_get_device (self->before->placement, old);
}

static const char *
get_full_name (const PvDevice *device)
{
  return device ? device->full_name : NULL;
}

/* Full names are interned. */
static gboolean
has_moved (const PvDifference *self, guint node)
{
  const char *before = get_full_name (pv_difference_get_old_device (self, node));
  const char *after = get_full_name (pv_placement_get_device (self->after->placement, node));

  return before != after && find_old_node (self, node) != PV_NONE;
}

static GArray *
list_missing (const PvGraph *graph, const PvGraph *other)
{
  GArray *nodes = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint node = 0; graph != other && node < graph->n_nodes; node++)
    if (!pv_graph_is_helper (graph, node) && pv_graph_find (other, graph->nodes[node]->name) == PV_NONE)
      g_array_append_val (nodes, node);
  return nodes;
}

PvDifference *
pv_difference_new (PvStudy *before, PvStudy *after)
{
  PvDifference *self;

  g_return_val_if_fail (before != NULL && after != NULL, NULL);

  self = g_atomic_rc_box_new0 (PvDifference);
  self->before = pv_study_ref (before);
  self->after = pv_study_ref (after);
  self->added = list_missing (after->graph, before->graph);
  self->removed = list_missing (before->graph, after->graph);
  self->moved = g_array_new (FALSE, FALSE, sizeof (guint));
  for (guint node = 0; node < after->graph->n_nodes; node++)
    if (has_moved (self, node) && pv_typing_is_listed (after->typing, node))
      g_array_append_val (self->moved, node);
  return self;
}

PvDifference *
pv_difference_ref (PvDifference *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvDifference *self = data;

  g_array_unref (self->moved);
  g_array_unref (self->added);
  g_array_unref (self->removed);
  pv_study_unref (self->after);
  pv_study_unref (self->before);
}

void
pv_difference_unref (PvDifference *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

static char *
describe_amount (const PvFigure *self, gint64 amount)
{
  if (self->workload)
    return pv_workload_dup_size (self->workload, self->device, (double) amount);

  switch (self->unit)
    {
    case PV_UNIT_COUNT:
      return g_strdup_printf ("%" G_GINT64_FORMAT, amount);
    case PV_UNIT_BYTES:
      return pv_text_size (amount);
    case PV_UNIT_NANOSECONDS:
      return pv_text_duration ((double) amount);
    }
  g_return_val_if_reached (NULL);
}

char *
pv_figure_dup_text (const PvFigure *self, gint64 value, gboolean has_sign)
{
  g_autofree char *amount = describe_amount (self, ABS (value));

  if (value < 0)
    return g_strconcat (MINUS, amount, NULL);
  if (!has_sign)
    return g_steal_pointer (&amount);
  if (value == 0)
    return g_strdup ("");
  return g_strconcat ("+", amount, NULL);
}

char *
pv_figure_dup_side (const PvFigure *self, gboolean is_after)
{
  g_autofree char *amount = describe_amount (self, is_after ? self->after : self->before);
  gboolean is_least = is_after ? self->is_least_after : self->is_least_before;

  if (is_least)
    return g_strdup_printf (_ ("at least %s"), amount);
  return g_steal_pointer (&amount);
}

static char *
describe_count (guint before, guint after, gboolean bytes_differ)
{
  if (after > before)
    return g_strdup_printf (ngettext ("+%u copy", "+%u copies", after - before), after - before);
  if (after < before)
    /* Translators: %s is a minus sign. */
    return g_strdup_printf (ngettext ("%s%u copy", "%s%u copies", before - after), MINUS, before - after);
  return g_strdup (bytes_differ ? _ ("as many copies") : _ ("same copies"));
}

static char *
describe_bytes_alone (gint64 change)
{
  g_autofree char *size = pv_text_size (ABS (change));

  return g_strdup_printf (change < 0 ? _ ("%s less copied") : _ ("%s more copied"), size);
}

static char *
describe_copies (const PvDifference *self)
{
  const PvCopyTotal *before = &self->before->copies->in_step;
  const PvCopyTotal *after = &self->after->copies->in_step;
  gboolean has_unknown_change = after->n_unknown != before->n_unknown;
  gboolean bytes_differ = after->bytes != before->bytes;
  g_autofree char *count = describe_count (before->count, after->count, bytes_differ);
  g_autofree char *bytes =
      pv_figure_dup_text (&(PvFigure){ .unit = PV_UNIT_BYTES }, after->bytes - before->bytes, TRUE);

  if (bytes_differ && after->count == before->count && !has_unknown_change)
    return describe_bytes_alone (after->bytes - before->bytes);
  if (bytes_differ && has_unknown_change)
    /* Translators: "+2 copies, +602 kB as far as known". */
    return g_strdup_printf (_ ("%s, %s as far as known"), count, bytes);
  if (bytes_differ)
    return g_strdup_printf ("%s, %s", count, bytes);
  if (has_unknown_change)
    /* Translators: "+2 copies, size unknown". */
    return g_strdup_printf (_ ("%s, size unknown"), count);
  return g_steal_pointer (&count);
}

/* Why the first node whose request has changed does not follow it. */
static const char *
explain_standstill (const PvPlacement *before, const PvPlacement *after)
{
  for (guint node = 0; before->typing == after->typing && node < after->typing->graph->n_nodes; node++)
    if (before->requests[node] != after->requests[node] && pv_placement_is_overridden (after, node))
      return after->explainer->get_why_overridden (after, node);
  return _ ("nothing moves");
}

gboolean
pv_difference_is_saving (const PvDifference *self)
{
  return self->after->placement->errors->len <= self->before->placement->errors->len
         && self->after->copies->in_step.bytes < self->before->copies->in_step.bytes;
}

char *
pv_difference_dup_preview (const PvDifference *self)
{
  if (self->after->placement->errors->len > self->before->placement->errors->len)
    return g_strdup (_ ("cannot be placed"));
  if (self->moved->len == 0)
    return g_strdup (explain_standstill (self->before->placement, self->after->placement));
  return describe_copies (self);
}

char *
pv_difference_dup_forecast (const PvDifference *self)
{
  const PvPrediction *prediction = pv_study_get_prediction (self->after);
  g_autofree char *time = NULL;

  if (!prediction)
    return g_strdup ("");
  if (prediction->schedule->overflow > 0)
    return g_strdup (_ ("predicted not to fit"));
  time = pv_prediction_dup_time (prediction);
  /* Translators: %s is the time of a step, which may start with "at least". */
  return g_strdup_printf (_ ("predicted %s"), time);
}

gboolean
pv_difference_is_empty (const PvDifference *self)
{
  return self->moved->len == 0 && self->before->copies->in_step.count == self->after->copies->in_step.count
         && self->before->copies->in_step.bytes == self->after->copies->in_step.bytes;
}

char *
pv_difference_dup_summary (const PvDifference *self)
{
  g_autofree char *copies = describe_copies (self);

  if (self->moved->len == 0)
    /* Translators: %s is a change such as "+2 copies, +602 kB". */
    return g_strdup_printf (_ ("no node moved, %s"), copies);
  /* Translators: %s is a change such as "+2 copies, +602 kB". */
  return g_strdup_printf (ngettext ("%u node moved, %s", "%u nodes moved, %s", self->moved->len),
                          self->moved->len, copies);
}

typedef struct
{
  GArray *figures;
  GHashTable *by_what; /* to 1 + its index */
  gboolean is_after;
  gboolean has_predictions; /* of both */
} Table;

/* Takes @what. The result lasts until the next call. */
static PvFigure *
add_amount (Table *table, char *what, PvUnit unit, gint64 amount)
{
  guint number = GPOINTER_TO_UINT (g_hash_table_lookup (table->by_what, what));
  PvFigure *figure;

  if (number == 0)
    {
      PvFigure added = { .what = what, .unit = unit };

      g_array_append_val (table->figures, added);
      number = table->figures->len;
      g_hash_table_insert (table->by_what, what, GUINT_TO_POINTER (number));
    }
  else
    g_free (what);
  figure = &g_array_index (table->figures, PvFigure, number - 1);
  if (table->is_after)
    figure->after = amount;
  else
    figure->before = amount;
  return figure;
}

static void
mark_as_least (const Table *table, PvFigure *figure)
{
  if (table->is_after)
    figure->is_least_after = TRUE;
  else
    figure->is_least_before = TRUE;
}

static void
add_time (Table *table, const PvStudy *study)
{
  const PvPrediction *prediction;
  PvFigure *figure;

  if (!table->has_predictions)
    return;

  prediction = pv_study_get_prediction (study);
  figure = add_amount (table, g_strdup (_ ("Predicted step")), PV_UNIT_NANOSECONDS,
                       pv_round_amount (NS_PER_US * prediction->schedule->makespan));
  if (pv_prediction_is_least_value (prediction))
    mark_as_least (table, figure);
}

/* Takes @what. */
static void
add_bytes_on (Table *table, char *what, const PvWorkload *workload, guint device, double bytes)
{
  PvFigure *figure = add_amount (table, what, PV_UNIT_BYTES, pv_round_amount (bytes));

  figure->workload = workload;
  figure->device = device;
  if (workload->lacks_sizes)
    mark_as_least (table, figure);
}

static void
add_memory (Table *table, const PvStudy *study)
{
  const PvSchedule *schedule;

  if (!table->has_predictions)
    return;

  schedule = pv_study_get_prediction (study)->schedule;
  if (schedule->overflow > 0)
    add_bytes_on (table, g_strdup (_ ("Predicted bytes that do not fit")), schedule->workload,
                  pv_schedule_find_shortest_device (schedule), schedule->overflow);
  for (guint i = 0; i < study->machine->n_devices; i++)
    if (schedule->used[i] > 0)
      add_bytes_on (table, g_strdup_printf (_ ("Predicted bytes on %s"), study->machine->devices[i].label),
                    schedule->workload, i, schedule->used[i]);
}

static void
add_totals (Table *table, const PvStudy *study)
{
  const PvCopyTotal *copies = &study->copies->in_step;

  add_amount (table, g_strdup (_ ("Copies per run")), PV_UNIT_COUNT, copies->count)->csv_name =
      "Copies in the step";
  add_amount (table, g_strdup (_ ("Bytes copied per run")), PV_UNIT_BYTES, copies->bytes)->csv_name =
      "Bytes copied in the step";
  if (copies->n_unknown > 0)
    add_amount (table, g_strdup (_ ("Copies of unknown size per run")), PV_UNIT_COUNT, copies->n_unknown)
        ->csv_name = "Copies of unknown size in the step";
  add_amount (table, g_strdup (_ ("Copies outside the step")), PV_UNIT_COUNT, study->copies->outside.count);
  if (study->placement->errors->len > 0)
    add_amount (table, g_strdup (_ ("Placement errors")), PV_UNIT_COUNT, study->placement->errors->len);
}

static void
add_devices (Table *table, const PvStudy *study)
{
  g_autofree guint *n_nodes = g_new0 (guint, study->machine->n_devices);

  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (study->placement->devices[node] != PV_NONE && pv_typing_is_listed (study->typing, node))
      n_nodes[study->placement->devices[node]]++;
  for (guint i = 0; i < study->machine->n_devices; i++)
    if (n_nodes[i] > 0)
      add_amount (table, g_strdup_printf (_ ("Nodes on %s"), study->machine->devices[i].label), PV_UNIT_COUNT,
                  n_nodes[i]);
}

static void
add_links (Table *table, const PvStudy *study)
{
  g_autoptr (GPtrArray) links = pv_copies_list_links (study->copies);

  for (guint i = 0; i < links->len; i++)
    {
      const PvLinkTotal *link = links->pdata[i];

      if (link->in_step.count > 0)
        add_amount (table,
                    g_strdup_printf (_ ("Bytes from %s to %s"), study->machine->devices[link->from].label,
                                     study->machine->devices[link->to].label),
                    PV_UNIT_BYTES, link->in_step.bytes);
    }
}

static void
clear_figure (gpointer data)
{
  g_free (((PvFigure *) data)->what);
}

static void
add_before_and_after (Table *table, const PvDifference *self,
                      void (*add) (Table *table, const PvStudy *study))
{
  table->is_after = FALSE;
  add (table, self->before);
  table->is_after = TRUE;
  add (table, self->after);
}

GArray *
pv_difference_list_figures (const PvDifference *self)
{
  g_autoptr (GHashTable) by_what = g_hash_table_new (g_str_hash, g_str_equal);
  Table table = {
    .figures = g_array_new (FALSE, FALSE, sizeof (PvFigure)),
    .by_what = by_what,
    .has_predictions = pv_study_get_prediction (self->before) && pv_study_get_prediction (self->after),
  };

  g_array_set_clear_func (table.figures, clear_figure);
  add_before_and_after (&table, self, add_time);
  add_before_and_after (&table, self, add_totals);
  add_before_and_after (&table, self, add_memory);
  add_before_and_after (&table, self, add_devices);
  add_before_and_after (&table, self, add_links);
  return table.figures;
}
