#include "app/pv-app-locale.h"

#include "app/pv-app-options.h"
#include "config.h"
#include "core/advice/pv-proposal.h"
#include "core/base/pv-path.h"
#include "core/base/pv-text.h"
#include "ui/window/pv-application.h"
#include "ui/window/pv-window.h"

#define EXIT_USAGE 2

static PvWindow *
show_window (GtkApplication *application)
{
  PvWindow *window = pv_window_new (application);

  gtk_window_present (GTK_WINDOW (window));
  pv_window_offer_recovery (window);
  return window;
}

static void
activate_cb (GtkApplication *application, const PvOptions *options)
{
  pv_window_open_example (show_window (application), "classifier", options);
}

static void
open_cb (GtkApplication *application, GFile **files, int n_files, const char *hint, const PvOptions *options)
{
  for (int i = 0; i < n_files; i++)
    pv_window_open (show_window (application), files[i], options);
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
