#include "ui/panes/pv-memory-pane.h"

#include "ui/scene/paint/pv-memory-chart.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-rows.h"
#include "ui/widgets/pv-style.h"

#define KIND_WIDTH 108
#define SIZE_WIDTH 88

struct _PvMemoryPane
{
  GtkStack parent_instance;

  GtkComboBox *devices;
  GtkLabel *memory_summary;
  GtkWidget *memory_chart;
  GtkScrolledWindow *list;
  GtkListStore *choices; /* the markup for each device */
  GtkTreeView *view;

  PvGraphView *graph_view;
  PvLabels *labels;
  const char
      *chosen; /* interned: the full name of the device that the user has chosen; NULL for the fullest */

  /* These are NULL while the pane is hidden, or nothing is predicted. */
  PvStudy *study;
  const PvPrediction *prediction;
  GPtrArray *live; /* PvAllocation, at the peak of @device */
  guint device;
};

G_DEFINE_FINAL_TYPE (PvMemoryPane, pv_memory_pane, GTK_TYPE_STACK)

static const PvAllocation *
get_allocation (PvMemoryPane *self, const GtkTreeIter *iter)
{
  return self->live->pdata[pv_rows_get_index (iter)];
}

static PvEndpoint
get_tensor (PvMemoryPane *self, const PvAllocation *allocation)
{
  return self->prediction->workload->products[allocation->product].tensor;
}

static const char *
describe_kind (PvMemoryPane *self, const PvAllocation *allocation)
{
  const PvShapes *shapes = self->prediction->workload->shapes;
  PvEndpoint tensor = get_tensor (self, allocation);

  if (allocation->is_received)
    return _ ("received copy");
  if (self->prediction->workload->is_given)
    return "";
  if (!allocation->is_resident)
    return _ ("activation");
  if (pv_shapes_get (shapes, tensor)->dtype == PV_DTYPE_RESOURCE
      || pv_typing_has_role (shapes->typing, tensor.node, PV_ROLE_VARIABLE))
    return _ ("variable");
  if (pv_typing_is_input (shapes->typing, tensor.node))
    return _ ("input");
  return _ ("constant");
}

static void
fill_name (GtkTreeViewColumn *column, GtkCellRenderer *cell, GtkTreeModel *model, GtkTreeIter *iter,
           gpointer data)
{
  PvMemoryPane *self = data;
  PvEndpoint tensor = get_tensor (self, get_allocation (self, iter));
  const PvNode *node = self->study->graph->nodes[tensor.node];
  gboolean has_own_name = tensor.port > 0 || pv_node_get_output_name (node, tensor.port);
  g_autofree char *name =
      has_own_name ? pv_graph_dup_tensor_name (self->study->graph, tensor) : g_strdup (node->name);
  GdkRGBA link = pv_style_to_rgba (pv_style_get_theme (GTK_WIDGET (self))->selection);

  g_object_set (cell, "text", name, "ellipsize", PANGO_ELLIPSIZE_START, "foreground-rgba", &link, NULL);
}

static void
fill_kind (GtkTreeViewColumn *column, GtkCellRenderer *cell, GtkTreeModel *model, GtkTreeIter *iter,
           gpointer self)
{
  g_object_set (cell, "text", describe_kind (self, get_allocation (self, iter)), NULL);
}

static void
fill_size (GtkTreeViewColumn *column, GtkCellRenderer *cell, GtkTreeModel *model, GtkTreeIter *iter,
           gpointer data)
{
  PvMemoryPane *self = data;
  const PvWorkload *workload = self->prediction->workload;
  const PvAllocation *allocation = get_allocation (self, iter);
  const PvTensorInfo *info = pv_shapes_get (workload->shapes, get_tensor (self, allocation));
  gboolean is_guessed = !workload->is_given && !allocation->is_resident && pv_shape_count (&info->shape) < 0;
  g_autofree char *size = pv_workload_dup_size (workload, self->device, allocation->bytes);
  g_autofree char *text = g_strconcat (is_guessed ? "≥ " : "", size, NULL);

  g_object_set (cell, "text", text, "xalign", 1.0, NULL);
}

static void
row_activated_cb (PvMemoryPane *self, GtkTreePath *path)
{
  PvEndpoint tensor = get_tensor (self, self->live->pdata[gtk_tree_path_get_indices (path)[0]]);

  pv_graph_view_reveal (self->graph_view, self->study->graph->nodes[tensor.node]->name);
}

static void
forget_tensors (PvMemoryPane *self)
{
  gtk_tree_view_set_model (self->view, NULL);
  g_clear_pointer (&self->live, g_ptr_array_unref);
}

static void
show_device (PvMemoryPane *self, guint device)
{
  const PvPrediction *prediction = self->prediction;
  g_autofree char *memory = pv_prediction_dup_memory (prediction, device);
  /* Translators: %s is such as "1.1 GiB of 14.6 GiB". */
  g_autofree char *summary = g_strdup_printf (_ ("Predicted peak: %s"), memory);

  forget_tensors (self);
  self->device = device;
  self->live = pv_memory_use_list_peak (prediction->memory, device);
  pv_rows_reset (self->view, self->live->len);

  g_object_set (self->memory_summary, "label", summary, "tooltip-text", summary, NULL);
  pv_style_set_class (GTK_WIDGET (self->memory_summary), "problem",
                      prediction->schedule->used[device] > prediction->workload->capacities[device]);
  atk_object_set_description (gtk_widget_get_accessible (self->memory_chart), summary);
  gtk_widget_queue_draw (self->memory_chart);
}

static void
device_chosen_cb (PvMemoryPane *self)
{
  int device = gtk_combo_box_get_active (self->devices);

  if (device < 0 || !self->live)
    return;
  self->chosen = self->study->machine->devices[device].full_name;
  show_device (self, (guint) device);
}

/* The one that the user has chosen, if the machine still has it. Else the one that uses the largest share of
 * its memory, or if none has a limit, the most. */
static guint
choose_device (PvMemoryPane *self)
{
  const PvWorkload *workload = self->prediction->workload;
  const double *used = self->prediction->schedule->used;
  guint fullest = 0;

  for (guint device = 0; device < workload->n_devices; device++)
    {
      double share = used[device] / workload->capacities[device];
      double largest = used[fullest] / workload->capacities[fullest];

      if (workload->machine->devices[device].full_name == self->chosen)
        return device;
      if (share > largest || (share == largest && used[device] > used[fullest]))
        fullest = device;
    }
  return fullest;
}

/* The list is also the key to the colours. */
static void
list_devices (PvMemoryPane *self)
{
  const PvMachine *machine = self->study->machine;
  g_autofree guint *places = pv_palette_assign (machine);

  gtk_list_store_clear (self->choices);
  for (guint device = 0; device < machine->n_devices; device++)
    {
      g_autofree char *markup =
          g_markup_printf_escaped ("<span background='#%06x' foreground='white' weight='bold'> %s </span>",
                                   pv_palette_get (places[device]), machine->devices[device].label);

      gtk_list_store_insert_with_values (self->choices, NULL, -1, 0, markup, -1);
    }
}

static void
update (PvMemoryPane *self)
{
  PvStudy *study = pv_workspace_get_study (pv_graph_view_get_workspace (self->graph_view));
  const PvPrediction *prediction =
      gtk_widget_get_mapped (GTK_WIDGET (self)) ? pv_study_get_prediction (study) : NULL;
  guint device;

  if (prediction == self->prediction)
    return;

  forget_tensors (self);
  g_clear_pointer (&self->study, pv_study_unref);
  self->prediction = prediction;
  gtk_stack_set_visible_child_name (GTK_STACK (self), prediction ? "chart" : "empty");
  if (!prediction)
    return;

  self->study = pv_study_ref (study);
  device = choose_device (self);
  list_devices (self);
  gtk_combo_box_set_active (self->devices, (int) device);
  show_device (self, device);
}

static void
opened_cb (PvMemoryPane *self)
{
  self->chosen = NULL;
}

static gboolean
draw_cb (PvMemoryPane *self, cairo_t *cr)
{
  PvPainter painter = pv_painter_for_cairo (cr);
  PvMemoryChart chart = {
    .paint = { .painter = &painter,
               .labels = self->labels,
               .theme = pv_style_get_theme (self->memory_chart),
               .visible = { .width = gtk_widget_get_allocated_width (self->memory_chart),
                            .height = gtk_widget_get_allocated_height (self->memory_chart) } },
    .prediction = self->prediction,
    .device = self->device,
  };

  if (self->prediction)
    pv_memory_chart_paint (&chart);
  return GDK_EVENT_STOP;
}

void
pv_memory_pane_attach (PvMemoryPane *self, PvGraphView *graph_view)
{
  g_return_if_fail (PV_IS_MEMORY_PANE (self));
  g_return_if_fail (PV_IS_GRAPH_VIEW (graph_view));

  self->graph_view = g_object_ref (graph_view);
  pv_listen (pv_graph_view_get_workspace (graph_view), "opened", opened_cb, self);
  pv_listen (pv_graph_view_get_workspace (graph_view), "changed", update, self);
  g_signal_connect_after (self, "map", G_CALLBACK (update), NULL);
}

static void
pv_memory_pane_finalize (GObject *object)
{
  PvMemoryPane *self = PV_MEMORY_PANE (object);

  g_clear_pointer (&self->live, g_ptr_array_unref);
  g_clear_pointer (&self->study, pv_study_unref);
  g_clear_object (&self->graph_view);
  pv_labels_free (self->labels);
  G_OBJECT_CLASS (pv_memory_pane_parent_class)->finalize (object);
}

static void
pv_memory_pane_class_init (PvMemoryPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = pv_memory_pane_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, PV_RESOURCE_PATH "/pv-memory-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, PvMemoryPane, choices);
  gtk_widget_class_bind_template_child (widget_class, PvMemoryPane, devices);
  gtk_widget_class_bind_template_child (widget_class, PvMemoryPane, list);
  gtk_widget_class_bind_template_child (widget_class, PvMemoryPane, memory_chart);
  gtk_widget_class_bind_template_child (widget_class, PvMemoryPane, memory_summary);
  gtk_widget_class_bind_template_callback (widget_class, device_chosen_cb);
  gtk_widget_class_bind_template_callback (widget_class, draw_cb);
}

static void
pv_memory_pane_init (PvMemoryPane *self)
{
  self->labels = pv_labels_new ();
  gtk_widget_init_template (GTK_WIDGET (self));

  self->view = pv_rows_new_view (_ ("Tensors at the peak"));
  gtk_tree_view_column_set_title (pv_rows_add_column (self->view, 0, fill_name, self),
                                  _ ("Live at the peak"));
  gtk_tree_view_column_set_title (pv_rows_add_column (self->view, KIND_WIDTH, fill_kind, self), _ ("Kind"));
  g_object_set (pv_rows_add_column (self->view, SIZE_WIDTH, fill_size, self), "title", _ ("Size"),
                "alignment", 1.0, NULL);
  pv_rows_add_tooltips (self->view);
  pv_listen (self->view, "row-activated", row_activated_cb, self);
  pv_rows_put_into (self->view, self->list, _ ("This device holds no tensors."));
  gtk_tree_view_set_headers_visible (self->view, TRUE);
}
