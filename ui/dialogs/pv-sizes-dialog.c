#include "ui/dialogs/pv-sizes-dialog.h"

#include "core/study/pv-dims.h"
#include "core/study/pv-inputs.h"
#include "core/study/pv-open-inputs.h"
#include "ui/widgets/pv-style.h"
#include "ui/widgets/pv-widget.h"

#define DIALOG_WIDTH 520
#define LIST_HEIGHT 420
#define MAX_ROWS_IN_FULL 8
#define MAX_NAME_CHARACTERS 28

typedef struct
{
  PvWorkspace *workspace;
  PvStudy *study;    /* that the rows were made from */
  GArray *inputs;    /* PvEndpoint */
  GPtrArray *shapes; /* GtkEntry, by input */
  GPtrArray *dim_names;
  GPtrArray *dims; /* GtkEntry, by name */
  GtkEntry *batch;
  GtkLabel *refusal;
  GtkGrid *grid;
  int n_rows;
} Form;

static void
free_form (gpointer data)
{
  Form *self = data;

  pv_study_unref (self->study);
  g_array_unref (self->inputs);
  g_ptr_array_unref (self->shapes);
  g_ptr_array_unref (self->dim_names);
  g_ptr_array_unref (self->dims);
  g_free (self);
}

static GtkWidget *
new_paragraph (const char *text, const char *style)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE,
                                   "max-width-chars", 1, "hexpand", TRUE, NULL);

  pv_style_set_class (label, style, TRUE);
  return label;
}

static void
add_remark (Form *self, const char *text)
{
  gtk_grid_attach (self->grid, new_paragraph (text, "dim-label"), 0, self->n_rows++, 2, 1);
}

static GtkEntry *
add_entry (Form *self, const char *name, const char *text, const char *placeholder)
{
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "text", text, "placeholder-text", placeholder, "hexpand",
                                   TRUE, "activates-default", TRUE, NULL);
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", name, "xalign", 1.0, "ellipsize",
                                   PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", MAX_NAME_CHARACTERS,
                                   "tooltip-text", name, "mnemonic-widget", entry, NULL);

  gtk_grid_attach (self->grid, label, 0, self->n_rows, 1, 1);
  gtk_grid_attach (self->grid, entry, 1, self->n_rows++, 1, 1);
  return GTK_ENTRY (entry);
}

static void
add_input (Form *self, PvEndpoint input)
{
  g_autofree char *name = pv_study_dup_input_name (self->study, input);
  g_autofree char *tensor = pv_graph_dup_tensor_name (self->study->graph, input);
  const PvShape *given = g_hash_table_lookup (self->study->document->shapes, tensor);
  PvShape declared = pv_input_get_declared_shape (self->study->typing, input);

  g_ptr_array_add (self->shapes,
                   add_entry (self, name, given ? PV_SHAPE_TEXT (given) : "", PV_SHAPE_TEXT (&declared)));
}

static void
add_dims (Form *self)
{
  if (self->dim_names->len > 0)
    add_remark (self, _ ("The model names these dimensions. One size serves all the inputs that have it."));
  for (guint i = 0; i < self->dim_names->len; i++)
    {
      const char *name = self->dim_names->pdata[i];
      const gint64 *size = g_hash_table_lookup (self->study->document->dims, name);
      g_autofree char *typed = size ? g_strdup_printf ("%" G_GINT64_FORMAT, *size) : g_strdup ("");

      g_ptr_array_add (self->dims, add_entry (self, name, typed, _ ("Unknown")));
    }
}

static void
add_rows (Form *self)
{
  gint64 batch = self->study->document->batch;
  g_autofree char *typed = batch > 0 ? g_strdup_printf ("%" G_GINT64_FORMAT, batch) : g_strdup ("");

  add_dims (self);
  add_remark (self,
              _ ("The batch is the first dimension of every input that leaves it open. Sizes are kept with "
                 "the document, and do not change the graph."));
  self->batch = add_entry (self, _ ("Batch"), typed, _ ("Unknown"));
  add_remark (self, self->inputs->len > 0
                        ? _ ("Where more is open, give a whole shape, such as 32, 128.")
                        : _ ("The graph gives the whole shape of every input of this step."));
  for (guint i = 0; i < self->inputs->len; i++)
    add_input (self, g_array_index (self->inputs, PvEndpoint, i));
}

/* A model of tabular data has an input for each column. */
static GtkWidget *
wrap_rows (const Form *self)
{
  if (self->inputs->len + self->dim_names->len <= MAX_ROWS_IN_FULL)
    return GTK_WIDGET (self->grid);
  return g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hadjustment", NULL, "vadjustment", NULL,
                       "hscrollbar-policy", GTK_POLICY_NEVER, "min-content-height", LIST_HEIGHT, "vexpand",
                       TRUE, "child", self->grid, NULL);
}

static char *
dup_typed (GtkEntry *entry)
{
  return g_strstrip (g_strdup (gtk_entry_get_text (entry)));
}

static gboolean
read_shape (const Form *self, guint index, PvDocument *document, GError **error)
{
  PvEndpoint input = g_array_index (self->inputs, PvEndpoint, index);
  g_autofree char *tensor = pv_graph_dup_tensor_name (self->study->graph, input);
  g_autofree char *typed = dup_typed (self->shapes->pdata[index]);
  PvShape shape;

  if (typed[0] && !pv_input_parse_shape (self->study->typing, input, typed, &shape, error))
    return FALSE;
  pv_document_set_shape (document, tensor, typed[0] ? &shape : NULL);
  return TRUE;
}

static gboolean
read_dim (const Form *self, guint index, PvDocument *document, GError **error)
{
  g_autofree char *typed = dup_typed (self->dims->pdata[index]);
  gint64 size = PV_UNKNOWN;

  if (typed[0] && !pv_dim_parse (typed, &size, error))
    return FALSE;
  pv_document_set_dim (document, self->dim_names->pdata[index], size);
  return TRUE;
}

/* Returns the entry that is at fault, or NULL. */
static GtkEntry *
read_form (const Form *self, PvDocument *document, GError **error)
{
  g_autofree char *batch = dup_typed (self->batch);

  for (guint i = 0; i < self->dims->len; i++)
    if (!read_dim (self, i, document, error))
      return self->dims->pdata[i];

  document->batch = 0;
  if (batch[0] && !pv_batch_parse (batch, &document->batch, error))
    return self->batch;
  for (guint i = 0; i < self->inputs->len; i++)
    if (!read_shape (self, i, document, error))
      return self->shapes->pdata[i];
  return NULL;
}

static gboolean
apply (const Form *self)
{
  const PvDocument *current = pv_workspace_get_study (self->workspace)->document;
  g_autoptr (PvDocument) document = pv_document_copy (current);
  g_autoptr (GError) error = NULL;
  GtkEntry *at_fault = read_form (self, document, &error);

  if (at_fault)
    {
      g_object_set (self->refusal, "label", error->message, "visible", TRUE, NULL);
      gtk_widget_grab_focus (GTK_WIDGET (at_fault));
      return FALSE;
    }
  pv_workspace_edit (self->workspace, g_steal_pointer (&document));
  return TRUE;
}

static void
response_cb (GtkDialog *dialog, int response, const Form *self)
{
  if (response != GTK_RESPONSE_ACCEPT || apply (self))
    gtk_widget_destroy (GTK_WIDGET (dialog));
}

void
pv_sizes_dialog_show (GtkWindow *parent, PvWorkspace *workspace)
{
  g_return_if_fail (GTK_IS_WINDOW (parent));
  g_return_if_fail (PV_IS_WORKSPACE (workspace));

  GtkWidget *dialog = gtk_dialog_new_with_buttons (
      _ ("Input Sizes"), parent,
      GTK_DIALOG_MODAL | GTK_DIALOG_DESTROY_WITH_PARENT | GTK_DIALOG_USE_HEADER_BAR, _ ("_Cancel"),
      GTK_RESPONSE_CANCEL, _ ("_Apply"), GTK_RESPONSE_ACCEPT, NULL);
  GtkContainer *content = GTK_CONTAINER (gtk_dialog_get_content_area (GTK_DIALOG (dialog)));
  Form *self = g_new0 (Form, 1);

  self->workspace = workspace;
  self->study = pv_study_ref (pv_workspace_get_study (workspace));
  self->inputs = pv_study_list_open_inputs (self->study);
  self->shapes = g_ptr_array_new ();
  self->dim_names = pv_typing_list_input_dims (self->study->typing);
  self->dims = g_ptr_array_new ();
  self->grid = g_object_new (GTK_TYPE_GRID, "margin", 18, "row-spacing", 10, "column-spacing", 12,
                             "width-request", DIALOG_WIDTH, NULL);
  self->refusal = GTK_LABEL (new_paragraph ("", "problem"));
  g_object_set (self->refusal, "no-show-all", TRUE, "margin", 18, "margin-top", 0, NULL);
  add_rows (self);

  gtk_container_add (content, wrap_rows (self));
  gtk_container_add (content, GTK_WIDGET (self->refusal));
  pv_widget_prepare_window (GTK_WINDOW (dialog));
  gtk_dialog_set_default_response (GTK_DIALOG (dialog), GTK_RESPONSE_ACCEPT);
  g_object_set_data_full (G_OBJECT (dialog), "form", self, free_form);
  g_signal_connect (dialog, "response", G_CALLBACK (response_cb), self);
  gtk_widget_show_all (dialog);
  gtk_widget_grab_focus (self->dims->len > 0 ? self->dims->pdata[0] : GTK_WIDGET (self->batch));
}

static gboolean
link_activated_cb (GtkWidget *label)
{
  g_action_group_activate_action (gtk_widget_get_action_group (label, "win"), "sizes", NULL);
  return TRUE;
}

GtkWidget *
pv_sizes_link_new (void)
{
  g_autofree char *markup = g_markup_printf_escaped (
      "%s <a href='sizes'>%s</a>", _ ("Some sizes are unknown."), _ ("Set the input sizes…"));
  GtkWidget *label = new_paragraph ("", "detail");

  g_object_set (label, "label", markup, "use-markup", TRUE, "track-visited-links", FALSE, NULL);
  g_signal_connect (label, "activate-link", G_CALLBACK (link_activated_cb), NULL);
  return label;
}
