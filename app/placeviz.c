#include "app/pv-app-locale.h"

#include "app/pv-app-options.h"
#include "config.h"
#include "core/advice/pv-proposal.h"
#include "core/base/pv-path.h"
#include "core/base/pv-text.h"
#include "ui/window/pv-application.h"
#include "ui/window/pv-window.h"

#define EXIT_USAGE 2

/* Showing a window takes a while, in which its file is being read already. */
static void
show_window (PvWindow *window)
{
  gtk_window_present (GTK_WINDOW (window));
  pv_window_offer_recovery (window);
}

static void
activate_cb (GtkApplication *application, const PvOptions *options)
{
  PvWindow *window = pv_window_new (application);

  pv_window_open_example (window, "classifier", options);
  show_window (window);
}

static void
open_cb (GtkApplication *application, GFile **files, int n_files, const char *hint, const PvOptions *options)
{
  for (int i = 0; i < n_files; i++)
    {
      PvWindow *window = pv_window_new (application);

      pv_window_open (window, files[i], options);
      show_window (window);
    }
}

static gboolean
parse_options (GStrv *words, PvOptions *options, gboolean *wants_version, GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new (_ ("[FILE]"));
  GOptionGroup *group = g_option_group_new ("placeviz", "", "", NULL, NULL);
  const GOptionEntry entries[] = {
    {
        .long_name = "version",
        .arg = G_OPTION_ARG_NONE,
        .arg_data = wants_version,
        .description = N_ ("Print the version"),
    },
    G_OPTION_ENTRY_NULL,
  };

  pv_app_options_add (group, options);
  g_option_group_add_entries (group, entries);
  g_option_context_set_main_group (context, group);
  g_option_context_set_summary (
      context,
      _ ("Shows where TensorFlow or ONNX Runtime puts each op of a graph, why, and what gets copied."));
  return g_option_context_parse_strv (context, words, error);
}

/* GApplication would drop "link/..", where the file system follows the link. */
static void
resolve_paths (GStrv words)
{
  for (guint i = 1; words[i]; i++)
    if (g_file_test (words[i], G_FILE_TEST_EXISTS))
      {
        g_autofree char *typed = words[i];

        words[i] = pv_path_dup_absolute (typed);
      }
}

int
main (int argc, char **argv)
{
  g_auto (GStrv) words = g_strdupv (argv);
  g_auto (PvOptions) options = { 0 };
  g_autoptr (GtkApplication) application = NULL;
  g_autoptr (GError) error = NULL;
  gboolean wants_version = FALSE;
  PvPlacerOptions placer;

  pv_app_set_locale ();
  gtk_disable_setlocale ();
  if (!parse_options (&words, &options, &wants_version, &error)
      || !pv_placer_options_parse (&placer, &options, &error))
    {
      g_autoptr (GString) message = g_string_new (error->message);

      fprintf (stderr, _ ("%s: error: %s\n"), g_get_prgname (), pv_text_escape_controls (message, 0)->str);
      return EXIT_USAGE;
    }
  if (wants_version)
    return puts ("placeviz " PV_VERSION) == EOF;

  resolve_paths (words);
  application = pv_application_new ();
  g_signal_connect (application, "activate", G_CALLBACK (activate_cb), &options);
  g_signal_connect (application, "open", G_CALLBACK (open_cb), &options);
  return g_application_run (G_APPLICATION (application), (int) g_strv_length (words), words);
}
