/* A node's outputs, and after a run their values. */
#include "core/base/pv-text.h"
#include "core/formats/pv-npy.h"
#include "core/graph/pv-tensor-text.h"
#include "ui/inspector/pv-inspector.h"
#include "ui/widgets/pv-chooser.h"
#include "ui/widgets/pv-heat-map.h"

#define MAX_OUTPUTS_SHOWN 8
#define GRID_ROWS 5
#define GRID_COLUMNS 3

static guint
find_node (const PvRow *row)
{
  return pv_graph_find (pv_row_get_study (row)->graph, row->subject.scope);
}

/* NULL if the run that the form was built for is gone. */
static PvTensor *
peek (const PvRow *row)
{
  PvTensorFetcher *tensor_fetcher = pv_runner_get_tensor_fetcher (row->runner);
  guint node = find_node (row);

  if (!tensor_fetcher || node == PV_NONE)
    return NULL;
  if (row->index >= pv_row_get_study (row)->typing->node_types[node].n_outputs)
    return NULL;
  return pv_tensor_fetcher_get (tensor_fetcher, (PvEndpoint){ .node = node, .port = (int) row->index });
}

static PvDocument *
set_target (const PvRow *row, const char *text, GError **error)
{
  guint node = find_node (row);

  if (node == PV_NONE)
    return NULL;
  return pv_study_set_target (pv_row_get_study (row), node, g_str_equal (text, "true"));
}

static void
run_clicked_cb (const PvRow *row, GtkWidget *button)
{
  g_action_group_activate_action (gtk_widget_get_action_group (button, "win"), "run-to-here", NULL);
}

static void
copy_clicked_cb (const PvRow *row, GtkWidget *button)
{
  if (peek (row))
    pv_tensor_fetcher_copy_to_cpu (pv_runner_get_tensor_fetcher (row->runner),
                                   (PvEndpoint){ .node = find_node (row), .port = (int) row->index });
}

static PvDocument *
save_npy (const PvRow *row, const char *path, GError **error)
{
  PvReadFiles *read_files = pv_row_get_document (row)->read_files;

  if (peek (row) && pv_read_files_check_output (read_files, path, PV_CONTENT_TENSOR, error))
    pv_npy_write (path, peek (row), error);
  return NULL;
}

static void
save_chosen_cb (GtkWidget *inspector, GFile *file)
{
  pv_row_commit (pv_row_from_widget (inspector), save_npy, g_file_peek_path (file));
}

static void
save_clicked_cb (const PvRow *row, GtkWidget *button)
{
  static const PvFileKind kinds[] = {
    { .name = N_ ("NumPy array"), .patterns = "*.npy" },
    { 0 },
  };
  GtkWidget *inspector = gtk_widget_get_ancestor (button, PV_TYPE_INSPECTOR);

  pv_row_attach (row, inspector);
  pv_choose_to_save (inspector, _ ("Save the Tensor"), kinds,
                     pv_workspace_get_file (pv_graph_view_get_workspace (row->graph_view)), save_chosen_cb);
}

static void
add_range (PvForm *form, const PvTensor *tensor, PvRange range)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gint64 n_odd = pv_shape_count (&tensor->shape) - range.n_finite;

  if (range.n_finite > 0 && n_odd > 0)
    g_string_printf (text, _ ("%.6g to %.6g, %lld not finite"), range.min, range.max, (long long) n_odd);
  else if (range.n_finite > 0)
    g_string_printf (text, _ ("%.6g to %.6g"), range.min, range.max);
  else if (n_odd > 0)
    g_string_printf (text, _ ("%lld not finite"), (long long) n_odd);
  if (text->len > 0)
    pv_form_add_text (form, _ ("Range"), text->str, NULL);
}

static void
add_numbers (PvForm *form, PvTensor *tensor)
{
  g_autofree char *grid = pv_tensor_to_grid (tensor, GRID_ROWS, GRID_COLUMNS);
  PvRange range = pv_tensor_get_range (tensor);
  GtkWidget *values = pv_form_add_text (form, NULL, grid, "values");

  g_object_set (values, "name", "values", "wrap", FALSE, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  if (tensor->shape.rank >= 2 && range.n_finite > 0)
    pv_form_add (form, NULL, pv_heat_map_new (tensor, range));
  add_range (form, tensor, range);
}

static void
add_values (PvForm *form, guint node, PvTensor *tensor)
{
  const PvDevice *device = pv_placement_get_device (form->picture->study->placement, node);
  guint cpu = pv_replay_find_cpu (form->picture->study);
  g_autofree char *summary = pv_tensor_to_summary (tensor);

  pv_form_add_text (form, NULL, device->full_name, "detail");
  if (pv_dtype_is_runnable (tensor->dtype))
    add_numbers (form, tensor);
  else
    pv_form_add_text (form, NULL, summary, "values");

  if (cpu != PV_NONE && cpu != form->picture->study->placement->devices[node])
    pv_form_add_button (form, _ ("Copy to CPU"), copy_clicked_cb);
  pv_form_add_button (form, _ ("Save .npy…"), save_clicked_cb);
}

static void
add_copies (PvForm *form, const GArray *copies, PvEndpoint tensor)
{
  for (guint i = 0; i < copies->len; i++)
    {
      PvEndpoint shown_tensor =
          pv_graph_get_shown_tensor (form->picture->study->graph, pv_copies_get (copies, i)->tensor);

      if (pv_endpoint_equal (shown_tensor, tensor))
        pv_form_add_copy (form, pv_copies_get (copies, i), FALSE);
    }
}

static void
add_feed_copies (PvForm *form, PvEndpoint tensor)
{
  const PvStudy *study = form->picture->study;

  for (guint i = 0; pv_study_shows_feed_copies (study) && i < study->copies->feeds->len; i++)
    {
      const PvCopy *copy = pv_copies_get (study->copies->feeds, i);
      g_autofree char *size = pv_text_size (copy->bytes);
      g_autofree char *text = g_strdup_printf (
          copy->to_host ? _ ("a result, fetched from %s to %s, %s") : _ ("fed from %s to %s, %s"),
          study->machine->devices[copy->from].label, study->machine->devices[copy->to].label, size);

      if (pv_endpoint_equal (copy->tensor, tensor))
        pv_form_add_text (form, NULL, text, "detail");
    }
}

static gboolean
has_unknown_size (const PvStudy *study, guint node)
{
  for (guint port = 0; port < study->typing->node_types[node].n_outputs; port++)
    if (pv_shape_count (
            &pv_shapes_get (study->shapes, (PvEndpoint){ .node = node, .port = (int) port })->shape)
        == PV_UNKNOWN)
      return TRUE;
  return FALSE;
}

void
pv_inspect_outputs (PvForm *form, guint node)
{
  g_return_if_fail (form != NULL);

  const PvStudy *study = form->picture->study;
  guint n_outputs = study->typing->node_types[node].n_outputs;
  guint n_shown = MIN (n_outputs, MAX_OUTPUTS_SHOWN);
  gboolean has_run = pv_form_get_timeline (form) != NULL;
  gboolean is_coming =
      has_run && pv_tensor_fetcher_request (pv_runner_get_tensor_fetcher (form->row.runner), node, n_shown);

  pv_form_add_heading (form, ngettext ("Output", "Outputs", n_outputs));
  for (guint port = 0; port < n_shown; port++)
    {
      PvEndpoint output = { .node = node, .port = (int) port };

      form->row.index = port;
      pv_form_add_tensor (form, output, PV_NONE, FALSE);
      add_copies (form, study->copies->between, output);
      add_copies (form, study->copies->within, output);
      add_feed_copies (form, output);
      if (has_run && peek (&form->row))
        add_values (form, node, peek (&form->row));
    }
  if (has_unknown_size (study, node))
    pv_form_add_sizes_link (form);
  if (is_coming)
    pv_form_add_text (form, NULL, _ ("Computing the values again…"), "detail");
  pv_form_add_overflow (form, n_outputs, MAX_OUTPUTS_SHOWN);
  pv_form_add_check (form, _ ("A target of the step"), pv_study_is_target (study, node), set_target);
  pv_form_add_button (form, _ ("Run to Here"), run_clicked_cb);
}
