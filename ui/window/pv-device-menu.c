#include "ui/window/pv-device-menu.h"

#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-style.h"

#define N_CHOICES_WITH_KEYS 10
#define MAX_DEVICES_OFFERED 128 /* any other can be typed as a scope */

/* The menu must not grow under the pointer when a preview comes. */
#define PREVIEW_CHARACTERS 24
#define FORECAST_CHARACTERS 17

/* Choice 0 is Automatic, and the devices follow. */
typedef struct
{
  PvWorkspace *workspace;
  PvStudy *study;
  PvPins *scopes;
  PvMoveFlags flags;
  GPtrArray *labels; /* two for each choice; valid until it is cancelled */
  GCancellable *cancellable;
  guint choice; /* the one that is being worked out */
} Previews;

static void
free_previews (Previews *self)
{
  g_object_unref (self->workspace);
  pv_study_unref (self->study);
  pv_pins_unref (self->scopes);
  g_ptr_array_unref (self->labels);
  g_object_unref (self->cancellable);
  g_free (self);
}

static void
preview_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Previews *self = data;
  g_autoptr (GArray) scopes = pv_pins_dup_array (self->scopes);
  g_autoptr (PvDocument) document =
      pv_assign_choose (self->study, scopes, self->choice == 0 ? PV_NONE : self->choice - 1, self->flags);
  g_autoptr (PvStudy) study = pv_study_update (self->study, document);
  /* Worked out here, so that the menu finds it ready. */
  pv_study_get_prediction (study);
  g_task_return_pointer (task, pv_difference_new (self->study, study), (GDestroyNotify) pv_difference_unref);
}

static void
show_preview (Previews *self, const PvDifference *difference)
{
  GtkWidget **labels = (GtkWidget **) &self->labels->pdata[(gsize) 2 * self->choice];
  g_autofree char *preview = pv_difference_dup_preview (difference);
  g_autofree char *forecast = pv_difference_dup_forecast (difference);

  gtk_label_set_text (GTK_LABEL (labels[0]), preview);
  gtk_label_set_text (GTK_LABEL (labels[1]), forecast);
  pv_style_set_class (labels[0], "dim-label", !pv_difference_is_saving (difference));
}

static void start_preview (Previews *self);

static void
previewed_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (PvDifference) difference = g_task_propagate_pointer (G_TASK (result), NULL);
  Previews *self = data;

  if (difference)
    {
      show_preview (self, difference);
      pv_workspace_keep_preview (self->workspace, difference);
    }
  if (difference && 2 * ++self->choice < self->labels->len)
    start_preview (self);
  else
    free_previews (self);
}

static void
start_preview (Previews *self)
{
  g_autoptr (GTask) task = g_task_new (NULL, self->cancellable, previewed_cb, self);

  g_task_set_task_data (task, self, NULL);
  g_task_run_in_thread (task, preview_in_thread);
}

static GtkWidget *
add_label (GtkWidget *row, const char *text, int n_characters, gboolean expands)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", expands ? 0.0 : 1.0,
                                   "width-chars", n_characters, "hexpand", expands, NULL);

  pv_style_set_class (label, "dim-label", !expands);
  gtk_container_add (GTK_CONTAINER (row), label);
  return label;
}

static void
add_preview (Previews *self, GtkWidget *row, int n_characters)
{
  GtkWidget *label = add_label (row, "…", n_characters, FALSE);

  pv_style_set_class (label, "preview", TRUE);
  g_ptr_array_add (self->labels, label);
}

static GtkWidget *
make_item (Previews *self, guint choice)
{
  const char key[] = { (char) (choice < N_CHOICES_WITH_KEYS ? '0' + choice : 0), '\0' };
  const char *name = choice == 0 ? _ ("Automatic") : self->study->machine->devices[choice - 1].label;
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 14);
  GtkWidget *item =
      g_object_new (GTK_TYPE_CHECK_MENU_ITEM, "draw-as-radio", TRUE, "child", row, "action-name",
                    "win.assign", "action-target", g_variant_new_int32 ((int) choice - 1), NULL);

  atk_object_set_name (gtk_widget_get_accessible (item), name);
  add_label (row, name, -1, TRUE);
  add_preview (self, row, PREVIEW_CHARACTERS);
  add_preview (self, row, FORECAST_CHARACTERS);
  add_label (row, key, 1, FALSE);
  gtk_widget_show_all (item);
  return item;
}

void
pv_device_menu_fill (GtkMenu *menu, PvWorkspace *workspace, const GArray *scopes, PvMoveFlags flags)
{
  PvStudy *study = pv_workspace_get_study (workspace);
  g_autofree char *sharing =
      pv_study_dup_shared_function_note (study, g_array_index (scopes, PvPin, 0).scope);
  Previews *self = g_new (Previews, 1);

  *self = (Previews){ g_object_ref (workspace),
                      pv_study_ref (study),
                      pv_pins_new_from_array (scopes),
                      flags,
                      g_ptr_array_new (),
                      g_cancellable_new (),
                      0 };
  for (guint choice = 0; choice <= MIN (study->machine->n_devices, MAX_DEVICES_OFFERED); choice++)
    gtk_menu_shell_insert (GTK_MENU_SHELL (menu), make_item (self, choice), (int) choice);
  if (sharing)
    gtk_menu_shell_prepend (GTK_MENU_SHELL (menu), g_object_new (GTK_TYPE_MENU_ITEM, "label", sharing,
                                                                 "sensitive", FALSE, "visible", TRUE, NULL));
  g_signal_connect_object (menu, "deactivate", G_CALLBACK (g_cancellable_cancel), self->cancellable,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (menu, "destroy", G_CALLBACK (g_cancellable_cancel), self->cancellable,
                           G_CONNECT_SWAPPED);
  pv_listen (menu, "destroy", pv_workspace_drop_previews, workspace);
  start_preview (self);
}
