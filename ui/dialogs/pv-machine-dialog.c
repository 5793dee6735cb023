#include "ui/dialogs/pv-machine-dialog.h"

#include "core/device/pv-machine-edit.h"
#include "core/formats/pv-machine-json.h"
#include "core/run/pv-hardware.h"
#include "core/study/pv-presets.h"
#include "ui/dialogs/pv-rates-dialog.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-chooser.h"
#include "ui/widgets/pv-menu.h"
#include "ui/widgets/pv-prompt.h"
#include "ui/widgets/pv-setting-controls.h"
#include "ui/widgets/pv-style.h"
#include "ui/widgets/pv-widget.h"

/* Each device is a row of widgets. */
#define MAX_LISTED 128

struct _PvMachineDialog
{
  GtkDialog parent_instance;

  GMenu *presets;
  GtkLabel *physical;
  GtkGrid *logical;
  GtkSpinButton *ps_tasks;
  GtkWidget *add_task_button;
  GtkLabel *message;

  PvWorkspace *workspace;

  guint rebuild_source;
};

typedef enum
{
  ROW_SHOW,
  ROW_EARLIER,
  ROW_LATER,
  ROW_REMOVE,
  ROW_ADD_GPU,
} RowCommand;

/* The columns of the logical devices. */
enum
{
  SHOWN,
  LABEL,
  BACKEND,
  DESCRIPTION,
  RATES,
  EARLIER,
  LATER,
  REMOVE,
  N_COLUMNS,
};

static const PvFileKind machine_files[] = {
  { .name = N_ ("Machine files"), .patterns = "*.json" },
  { 0 },
};

G_DEFINE_FINAL_TYPE (PvMachineDialog, pv_machine_dialog, GTK_TYPE_DIALOG)

static const PvMachine *
get_machine (PvMachineDialog *self)
{
  return pv_workspace_get_document (self->workspace)->machine;
}

static void schedule_rebuild (PvMachineDialog *self);

/* Takes @machine. Without one, shows @error. */
static void
apply (PvMachineDialog *self, PvMachine *machine, GError **error)
{
  if (machine)
    pv_workspace_edit_machine (self->workspace, machine);
  gtk_label_set_text (self->message, *error ? (*error)->message : "");
  schedule_rebuild (self);
}

static PvMachine *
carry_out (RowCommand command, const PvMachine *machine, const PvDevice *device, GtkWidget *button,
           GError **error)
{
  switch (command)
    {
    case ROW_SHOW:
      return pv_machine_show (machine, device, gtk_toggle_button_get_active (GTK_TOGGLE_BUTTON (button)),
                              error);
    case ROW_EARLIER:
      return pv_machine_move (machine, device, TRUE, error);
    case ROW_LATER:
      return pv_machine_move (machine, device, FALSE, error);
    case ROW_REMOVE:
      return pv_machine_remove (machine, device, error);
    case ROW_ADD_GPU:
      return pv_machine_add_gpu (machine, device, error);
    }
  g_return_val_if_reached (NULL);
}

static void
row_clicked_cb (GtkWidget *button, PvMachineDialog *self)
{
  const PvMachine *machine = get_machine (self);
  RowCommand command = GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (button), "command"));
  const PvDevice *device = g_object_get_data (G_OBJECT (button), "device");
  g_autoptr (GError) error = NULL;

  /* Until the rebuild, the rows are those of a machine that is gone. */
  if (self->rebuild_source)
    return;

  apply (self, carry_out (command, machine, device, button, &error), &error);
}

static void
backend_chosen_cb (GtkComboBox *combo, PvMachineDialog *self)
{
  g_autoptr (GError) error = NULL;

  if (!self->rebuild_source)
    apply (self,
           pv_machine_bind (get_machine (self), g_object_get_data (G_OBJECT (combo), "device"),
                            pv_hardware_discover, gtk_combo_box_get_active_id (combo), &error),
           &error);
}

static void
add_backend_choice (PvMachineDialog *self, const PvDevice *device, int row)
{
  const GArray *real = pv_hardware_discover (pv_hardware_is_discovered ())->devices;
  GtkComboBoxText *combo = g_object_new (GTK_TYPE_COMBO_BOX_TEXT, "margin", 2, NULL);
  g_autofree char *name = g_strdup_printf (_ ("Backend of %s"), device->label);

  gtk_combo_box_text_append (combo, PV_BACKEND_PLANNED, _ ("simulated"));
  for (guint i = 0; i < real->len; i++)
    gtk_combo_box_text_append (combo, g_array_index (real, PvPhysicalDevice, i).backend,
                               g_array_index (real, PvPhysicalDevice, i).backend);
  gtk_combo_box_set_active_id (GTK_COMBO_BOX (combo), device->backend);
  pv_widget_describe (GTK_WIDGET (combo), name);
  g_object_set_data (G_OBJECT (combo), "device", (gpointer) device);
  g_signal_connect (combo, "changed", G_CALLBACK (backend_chosen_cb), self);
  gtk_grid_attach (self->logical, GTK_WIDGET (combo), BACKEND, row, 1, 1);
}

static void
add_control (PvMachineDialog *self, GtkWidget *button, int column, int row, RowCommand command,
             const PvDevice *device)
{
  const char *const names[] = {
    [ROW_SHOW] = _ ("Show %s"),
    [ROW_EARLIER] = _ ("Move %s up"),
    [ROW_LATER] = _ ("Move %s down"),
    [ROW_REMOVE] = _ ("Remove %s"),
    [ROW_ADD_GPU] = _ ("Add a GPU beside %s"),
  };
  g_autoptr (GString) name = g_string_new (names[command]);

  g_string_replace (name, "%s", device->label, 1);
  pv_widget_describe (button, name->str);
  gtk_button_set_relief (GTK_BUTTON (button), command == ROW_ADD_GPU ? GTK_RELIEF_NORMAL : GTK_RELIEF_NONE);
  g_object_set_data (G_OBJECT (button), "command", GUINT_TO_POINTER (command));
  g_object_set_data (G_OBJECT (button), "device", (gpointer) device);
  g_signal_connect (button, "clicked", G_CALLBACK (row_clicked_cb), self);
  gtk_grid_attach (self->logical, button, column, row, command == ROW_ADD_GPU ? N_COLUMNS - EARLIER : 1, 1);
}

static void
add_label (PvMachineDialog *self, const char *text, const char *style, int column, int row, int width)
{
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "hexpand", column == DESCRIPTION, NULL);

  if (column == DESCRIPTION)
    gtk_widget_set_tooltip_text (label, text);
  if (column != LABEL)
    gtk_label_set_ellipsize (GTK_LABEL (label), PANGO_ELLIPSIZE_MIDDLE);
  pv_style_set_class (label, style, TRUE);
  gtk_grid_attach (self->logical, label, column, row, width, 1);
}

static GtkWidget *
new_icon_button (const char *icon)
{
  return gtk_button_new_from_icon_name (icon, GTK_ICON_SIZE_MENU);
}

static void
add_device (PvMachineDialog *self, const PvDevice *physical, int row)
{
  const PvDevice *logical = pv_machine_find_logical (get_machine (self), physical);
  const char *type = pv_device_name_get_type (&physical->name);
  g_autoptr (GArray) visible = pv_machine_dup_visible (get_machine (self), type);
  g_autofree char *renumbering = logical
                                     ? pv_device_dup_renumbering (logical)
                                     : g_strdup_printf (_ ("physical %s %d"), type, physical->physical_index);
  const char *description = pv_device_is_planned (physical) ? NULL : physical->description;
  g_autofree char *text =
      renumbering ? g_strjoin ("; ", renumbering, description, NULL) : g_strdup (description);

  if (logical)
    add_label (self, logical->label, "heading", LABEL, row, 1);
  else
    add_label (self, _ ("Hidden"), "dim-label", LABEL, row, 1);
  add_backend_choice (self, physical, row);
  add_label (self, text, "dim-label", DESCRIPTION, row, 1);
  gtk_grid_attach (self->logical, pv_rates_button_new_for_device (self->workspace, physical), RATES, row, 1,
                   1);
  if (physical->is_local)
    add_control (self, g_object_new (GTK_TYPE_CHECK_BUTTON, "active", logical != NULL, NULL), SHOWN, row,
                 ROW_SHOW, physical);
  if (physical->is_local && logical && g_array_index (visible, gint32, 0) != physical->physical_index)
    add_control (self, new_icon_button ("go-up-symbolic"), EARLIER, row, ROW_EARLIER, physical);
  if (physical->is_local && logical
      && g_array_index (visible, gint32, visible->len - 1) != physical->physical_index)
    add_control (self, new_icon_button ("go-down-symbolic"), LATER, row, ROW_LATER, physical);
  if (pv_device_is_planned (physical))
    add_control (self, new_icon_button ("user-trash-symbolic"), REMOVE, row, ROW_REMOVE, physical);
}

static gboolean
is_same_task (const PvDevice *a, const PvDevice *b)
{
  return !(pv_device_name_clashes (&a->name, &b->name) & PV_FIELDS_OF_TASK);
}

/* The visible devices in their order, then the hidden ones. */
static int
compare_places (gconstpointer a, gconstpointer b, gpointer machine)
{
  const PvDevice *x = pv_machine_find_logical (machine, a);
  const PvDevice *y = pv_machine_find_logical (machine, b);

  if (x && y)
    return (int) (x - y);
  return (x == NULL) - (y == NULL);
}

/* The devices from @first up to @end that are in the task of @first. Returns the next row. */
static int
add_task (PvMachineDialog *self, const PvDevice *first, const PvDevice *end, int row)
{
  g_autoptr (GList) devices = NULL;
  PvDeviceName task = first->name;
  g_autofree char *name = NULL;

  pv_device_name_unset (&task, PV_FIELDS_OF_DEVICE);
  name = pv_device_name_to_string (&task);
  add_label (self, name, "section", SHOWN, row, EARLIER);
  add_control (self, gtk_button_new_with_label (_ ("Add GPU")), EARLIER, row++, ROW_ADD_GPU, first);

  for (const PvDevice *device = first; device < end; device++)
    if (is_same_task (device, first))
      devices = g_list_append (devices, (gpointer) device);
  devices = g_list_sort_with_data (devices, compare_places, (gpointer) get_machine (self));
  for (GList *link = devices; link; link = link->next)
    add_device (self, link->data, row++);
  return row;
}

static void
add_links (PvMachineDialog *self, int row)
{
  PvRouteKind end = get_machine (self)->has_several_tasks ? PV_N_ROUTES : PV_ROUTE_NETWORK;

  add_label (self, _ ("Links"), "section", SHOWN, row++, EARLIER);
  for (PvRouteKind route = 0; route < end; route++, row++)
    {
      add_label (self, _ (pv_routes[route].title), "heading", LABEL, row, 2);
      gtk_grid_attach (self->logical, pv_rates_button_new_for_link (self->workspace, route), RATES, row, 1,
                       1);
    }
}

static gboolean
rebuild_cb (gpointer data)
{
  PvMachineDialog *self = data;
  const PvMachine *unmasked = pv_machine_get_unmasked (get_machine (self));
  const PvDevice *end = unmasked->devices + MIN (unmasked->n_devices, MAX_LISTED);
  g_autofree char *rest = g_strdup_printf (
      _ ("These are the first %d of %u devices. Save the machine to a file to change the others."),
      MAX_LISTED, unmasked->n_devices);
  int row = 0;

  /* Hiding closes an open combo box, whose menu would otherwise keep its grab. */
  gtk_widget_hide (GTK_WIDGET (self->logical));
  gtk_container_foreach (GTK_CONTAINER (self->logical), (GtkCallback) (void (*) (void)) gtk_widget_destroy,
                         NULL);
  for (const PvDevice *device = unmasked->devices; device < end; device++)
    {
      const PvDevice *first = unmasked->devices;

      while (!is_same_task (first, device))
        first++;
      if (first == device)
        row = add_task (self, first, end, row);
    }
  if (unmasked->n_devices > MAX_LISTED)
    add_label (self, rest, "dim-label", SHOWN, row++, N_COLUMNS);
  add_links (self, row);
  gtk_widget_show_all (GTK_WIDGET (self->logical));
  gtk_spin_button_set_value (
      self->ps_tasks,
      pv_settings_get (&pv_workspace_get_document (self->workspace)->settings, PV_SETTING_PARAMETER_SERVERS));
  gtk_widget_set_sensitive (
      GTK_WIDGET (self->ps_tasks),
      pv_settings_find (&pv_workspace_get_document (self->workspace)->settings, PV_SETTING_PARAMETER_SERVERS)
          != NULL);
  self->rebuild_source = 0;
  return G_SOURCE_REMOVE;
}

static void
schedule_rebuild (PvMachineDialog *self)
{
  if (!self->rebuild_source)
    self->rebuild_source = g_idle_add_full (G_PRIORITY_HIGH_IDLE, rebuild_cb, self, NULL);
}

static void
ps_tasks_changed_cb (PvMachineDialog *self)
{
  guint n_tasks = (guint) gtk_spin_button_get_value_as_int (self->ps_tasks);
  g_autoptr (GError) error = NULL;

  if (n_tasks
      != pv_settings_get (&pv_workspace_get_document (self->workspace)->settings,
                          PV_SETTING_PARAMETER_SERVERS))
    pv_workspace_try_edit (
        self->workspace,
        pv_preset_set_ps_tasks (pv_workspace_get_document (self->workspace), n_tasks, &error), &error);
}

static char *
check_job (const char *text, gpointer self, GError **error)
{
  g_autoptr (PvMachine) machine = pv_machine_add_task (get_machine (self), text, error);

  return machine ? g_strdup (machine->devices[machine->n_devices - 1].full_name) : NULL;
}

static void
accept_job (const char *text, gpointer self)
{
  g_autoptr (GError) error = NULL;

  apply (self, pv_machine_add_task (get_machine (self), text, &error), &error);
}

static void
add_task_cb (PvMachineDialog *self)
{
  static const PvQuestion question = {
    .title = N_ ("Job of the new task"),
    .placeholder = "ps",
    .check = check_job,
    .accept = accept_job,
  };

  pv_prompt_ask (self->add_task_button,
                 (GdkRectangle){ .width = gtk_widget_get_allocated_width (self->add_task_button),
                                 .height = gtk_widget_get_allocated_height (self->add_task_button) },
                 &question, "ps", self);
}

static void
load_chosen_cb (GtkWidget *dialog, GFile *file)
{
  PvMachineDialog *self = PV_MACHINE_DIALOG (dialog);
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;

  pv_read_files_add (pv_workspace_get_document (self->workspace)->read_files, g_file_peek_path (file),
                     PV_CONTENT_MACHINE);
  apply (self, pv_machine_read (g_file_peek_path (file), pv_hardware_discover, notes, &error), &error);
  if (!error && notes->len > 0)
    gtk_label_set_text (self->message, notes->pdata[0]);
}

static void
save_chosen_cb (GtkWidget *dialog, GFile *file)
{
  PvMachineDialog *self = PV_MACHINE_DIALOG (dialog);
  g_autoptr (GError) error = NULL;

  if (pv_workspace_check_output (self->workspace, file, PV_CONTENT_MACHINE, &error))
    pv_machine_write (g_file_peek_path (file), get_machine (self), &error);
  apply (self, NULL, &error);
}

static void
load_cb (PvMachineDialog *self)
{
  pv_choose_to_open (GTK_WIDGET (self), _ ("Load a Machine"), machine_files,
                     pv_workspace_get_file (self->workspace), load_chosen_cb);
}

static void
save_cb (PvMachineDialog *self)
{
  pv_choose_to_save (GTK_WIDGET (self), _ ("Save the Machine"), machine_files,
                     pv_workspace_get_file (self->workspace), save_chosen_cb);
}

static void
add_entry (GString *markup, const char *title, const char *text, gboolean is_missing)
{
  g_autofree char *entry = g_markup_printf_escaped ("<b>%s</b>\n%s", title, text);

  if (markup->len > 0)
    g_string_append (markup, "\n\n");
  if (is_missing)
    g_string_append_printf (markup, "<span alpha='65%%'>%s</span>", entry);
  else
    g_string_append (markup, entry);
}

/* Presets and machine files may name any device, so the dialog waits for this before it takes a click. */
static void
discovered_cb (GObject *source, GAsyncResult *result, gpointer unused)
{
  PvMachineDialog *self = PV_MACHINE_DIALOG (source);
  const PvHardware *hardware = pv_hardware_discover (TRUE);
  g_autoptr (GString) markup = g_string_new (NULL);

  if (!self->workspace)
    return;
  for (guint i = 0; i < hardware->devices->len; i++)
    add_entry (markup, g_array_index (hardware->devices, PvPhysicalDevice, i).backend,
               g_array_index (hardware->devices, PvPhysicalDevice, i).description, FALSE);
  for (guint i = 0; i < hardware->missing_backends->len; i++)
    add_entry (markup, g_array_index (hardware->missing_backends, PvMissingBackend, i).backend,
               g_array_index (hardware->missing_backends, PvMissingBackend, i).reason, TRUE);
  gtk_label_set_markup (self->physical, markup->str);
  gtk_widget_set_sensitive (gtk_dialog_get_content_area (GTK_DIALOG (self)), TRUE);
  schedule_rebuild (self);
}

static void
pv_machine_dialog_dispose (GObject *object)
{
  PvMachineDialog *self = PV_MACHINE_DIALOG (object);

  g_clear_handle_id (&self->rebuild_source, g_source_remove);
  if (self->workspace)
    g_signal_handlers_disconnect_by_data (self->workspace, self);
  G_OBJECT_CLASS (pv_machine_dialog_parent_class)->dispose (object);
  g_clear_object (&self->workspace);
}

static void
pv_machine_dialog_class_init (PvMachineDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = pv_machine_dialog_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, PV_RESOURCE_PATH "/pv-machine-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, PvMachineDialog, presets);
  gtk_widget_class_bind_template_child (widget_class, PvMachineDialog, physical);
  gtk_widget_class_bind_template_child (widget_class, PvMachineDialog, logical);
  gtk_widget_class_bind_template_child (widget_class, PvMachineDialog, ps_tasks);
  gtk_widget_class_bind_template_child (widget_class, PvMachineDialog, add_task_button);
  gtk_widget_class_bind_template_child (widget_class, PvMachineDialog, message);
  gtk_widget_class_bind_template_callback (widget_class, gtk_widget_destroy);
  gtk_widget_class_bind_template_callback (widget_class, ps_tasks_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, add_task_cb);
  gtk_widget_class_bind_template_callback (widget_class, load_cb);
  gtk_widget_class_bind_template_callback (widget_class, save_cb);
}

static void
pv_machine_dialog_init (PvMachineDialog *self)
{
  const PvSetting *servers = pv_setting_find_for_control (PV_SETTING_PARAMETER_SERVERS);

  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_spin_button_set_range (self->ps_tasks, 0, servers->largest);
  pv_setting_describe_control (servers, GTK_WIDGET (self->ps_tasks));
  pv_widget_prepare_window (GTK_WINDOW (self));
  pv_menu_append_presets (self->presets);
}

void
pv_machine_dialog_show (GtkWindow *parent, PvWorkspace *workspace)
{
  g_return_if_fail (GTK_IS_WINDOW (parent));
  g_return_if_fail (PV_IS_WORKSPACE (workspace));

  PvMachineDialog *self =
      g_object_new (PV_TYPE_MACHINE_DIALOG, "transient-for", parent, "use-header-bar", TRUE, NULL);

  self->workspace = g_object_ref (workspace);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "win", G_ACTION_GROUP (parent));
  g_signal_connect_swapped (workspace, "changed", G_CALLBACK (schedule_rebuild), self);
  rebuild_cb (self);
  gtk_widget_set_sensitive (gtk_dialog_get_content_area (GTK_DIALOG (self)), FALSE);
  if (pv_hardware_is_discovered ())
    discovered_cb (G_OBJECT (self), NULL, NULL);
  else
    pv_hardware_discover_async (self, NULL, discovered_cb);
  gtk_window_present (GTK_WINDOW (self));
}
