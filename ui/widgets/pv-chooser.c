#include "ui/widgets/pv-chooser.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ui/widgets/pv-style.h"
#include "ui/widgets/pv-widget.h"

#define SAVE_FOLDER_VARIABLE "PLACEVIZ_SAVE_FOLDER"

typedef struct
{
  GtkWidget *parent;
  PvChosenFunc func;
} Request;

static const char *
get_extension (GtkFileChooser *chooser)
{
  GtkFileFilter *filter = gtk_file_chooser_get_filter (chooser);
  const PvFileKind *kind = filter ? g_object_get_data (G_OBJECT (filter), "kind") : NULL;

  return kind ? kind->patterns + 1 : "";
}

/* At its dot, or at the end of a @name that has none, such as "run v1.2" or "Dr. Who". */
static const char *
find_extension (const char *name)
{
  const char *dot = strrchr (name, '.');

  if (dot && dot[1] && dot[1 + strspn (dot + 1, G_CSET_a_2_z G_CSET_A_2_Z)] == '\0')
    return dot;
  return name + strlen (name);
}

static gboolean
filter_file (const GtkFileFilterInfo *info, gpointer data)
{
  g_auto (GStrv) patterns = g_strsplit (((const PvFileKind *) data)->patterns, " ", -1);
  g_autofree char *name = g_ascii_strdown (info->display_name, -1);

  for (guint i = 0; patterns[i]; i++)
    if (g_pattern_match_simple (patterns[i], name))
      return TRUE;
  return FALSE;
}

static void
set_stem (GtkFileChooser *chooser, const char *name)
{
  g_autofree char *stem = g_strndup (name, (gsize) (find_extension (name) - name));
  g_autofree char *full = g_strconcat (stem, get_extension (chooser), NULL);

  gtk_file_chooser_set_current_name (chooser, full);
}

static void
filter_changed_cb (GtkFileChooser *chooser)
{
  g_autofree char *name = gtk_file_chooser_get_current_name (chooser);

  set_stem (chooser, name ? name : "");
}

static gboolean
lacks_extension (GtkFileChooser *chooser, GFile *file)
{
  g_autofree char *name = g_file_get_basename (file);

  return get_extension (chooser)[0] && !find_extension (name)[0];
}

static void
response_cb (GtkDialog *dialog, int response, gpointer data)
{
  GtkFileChooser *chooser = GTK_FILE_CHOOSER (dialog);
  g_autoptr (GFile) file = response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file (chooser) : NULL;
  Request request = *(Request *) data;

  if (file && gtk_file_chooser_get_action (chooser) == GTK_FILE_CHOOSER_ACTION_SAVE
      && lacks_extension (chooser, file))
    {
      g_autofree char *path = g_strconcat (g_file_peek_path (file), get_extension (chooser), NULL);

      g_object_unref (file);
      file = g_file_new_for_path (path);

      /* The chooser has not asked about replacing this one; shown the full name, it will. */
      if (g_file_query_exists (file, NULL))
        {
          gtk_file_chooser_set_file (chooser, file, NULL);
          return;
        }
    }
  gtk_widget_hide (GTK_WIDGET (dialog));
  pv_widget_destroy_later (GTK_WIDGET (dialog));
  if (file)
    request.func (request.parent, file);
}

static GtkFileChooser *
show_chooser (Request request, GtkFileChooserAction action, const char *title, const PvFileKind *kinds,
              GFile *near)
{
  GtkWidget *dialog = gtk_file_chooser_dialog_new (
      title, GTK_WINDOW (gtk_widget_get_toplevel (request.parent)), action, _ ("_Cancel"),
      GTK_RESPONSE_CANCEL, action == GTK_FILE_CHOOSER_ACTION_SAVE ? _ ("_Save") : _ ("_Open"),
      GTK_RESPONSE_ACCEPT, NULL);
  g_autoptr (GFile) folder = near && g_file_is_native (near) ? g_file_get_parent (near) : NULL;
  Request *kept = g_memdup2 (&request, sizeof request);

  for (const PvFileKind *kind = kinds; kind->name; kind++)
    {
      GtkFileFilter *filter = gtk_file_filter_new ();

      gtk_file_filter_set_name (filter, _ (kind->name));
      gtk_file_filter_add_custom (filter, GTK_FILE_FILTER_DISPLAY_NAME, filter_file, (gpointer) kind, NULL);
      g_object_set_data (G_OBJECT (filter), "kind", (gpointer) kind);
      gtk_file_chooser_add_filter (GTK_FILE_CHOOSER (dialog), filter);
    }
  if (folder)
    gtk_file_chooser_set_current_folder_file (GTK_FILE_CHOOSER (dialog), folder, NULL);

  g_object_set (dialog, "modal", TRUE, "destroy-with-parent", TRUE, "do-overwrite-confirmation", TRUE, NULL);
  g_object_set_data_full (G_OBJECT (dialog), "request", kept, g_free);
  pv_widget_prepare_window (GTK_WINDOW (dialog));
  gtk_dialog_set_default_response (GTK_DIALOG (dialog), GTK_RESPONSE_ACCEPT);
  g_signal_connect (dialog, "response", G_CALLBACK (response_cb), kept);
  gtk_widget_show (dialog);
  return GTK_FILE_CHOOSER (dialog);
}

void
pv_choose_to_open (GtkWidget *parent, const char *title, const PvFileKind *kinds, GFile *near,
                   PvChosenFunc func)
{
  g_return_if_fail (GTK_IS_WIDGET (parent));
  g_return_if_fail (kinds != NULL);

  show_chooser ((Request){ .parent = parent, .func = func }, GTK_FILE_CHOOSER_ACTION_OPEN, title, kinds,
                near);
}

void
pv_choose_folder (GtkWidget *parent, const char *title, GFile *near, PvChosenFunc func)
{
  g_return_if_fail (GTK_IS_WIDGET (parent));

  show_chooser ((Request){ .parent = parent, .func = func }, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, title,
                &(PvFileKind){ 0 }, near);
}

GtkFileChooser *
pv_choose_to_save (GtkWidget *parent, const char *title, const PvFileKind *kinds, GFile *near,
                   PvChosenFunc func)
{
  g_return_val_if_fail (GTK_IS_WIDGET (parent), NULL);
  g_return_val_if_fail (kinds != NULL, NULL);

  GtkFileChooser *chooser = show_chooser ((Request){ .parent = parent, .func = func },
                                          GTK_FILE_CHOOSER_ACTION_SAVE, title, kinds, near);
  g_autofree char *base_name = near ? g_file_get_basename (near) : g_strdup (_ ("untitled"));
  g_autofree char *name = g_filename_display_name (base_name);

  /* The Python package opens the window on a file whose folder it then deletes. */
  if (g_getenv (SAVE_FOLDER_VARIABLE))
    gtk_file_chooser_set_current_folder (chooser, g_getenv (SAVE_FOLDER_VARIABLE));
  set_stem (chooser, name);
  g_signal_connect (chooser, "notify::filter", G_CALLBACK (filter_changed_cb), NULL);
  return chooser;
}
