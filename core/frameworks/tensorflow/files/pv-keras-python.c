/* Runs our own copy of the Python package; app/python/placeviz/_export.py is the other side. */
#include "core/base/pv-error.h"
#include "core/base/pv-file.h"
#include "core/frameworks/tensorflow/files/pv-keras.h"
#include "core/frameworks/tensorflow/files/pv-tf-source.h"

/* The package takes the place of the current folder, from which nothing is to be imported. */
#define PROGRAM "import sys; sys.path[0] = sys.argv.pop(1); from placeviz._export import main; main()"

#define TAG "placeviz: "
#define FAILED TAG "failed "

static const struct
{
  const char *line;
  const char *activity;
  double fraction;
} stages[] = {
  { .line = TAG "importing", .activity = N_ ("Starting TensorFlow"), .fraction = 0.05 },
  { .line = TAG "loading", .activity = N_ ("Loading the model in Keras"), .fraction = 0.3 },
  { .line = TAG "tracing", .activity = N_ ("Tracing the model"), .fraction = 0.5 },
};

/* What Python has said so far. */
typedef struct
{
  gboolean lacks_keras;
  char *failure;
  char *last_line;
} Report;

static void
clear_report (Report *self)
{
  g_free (self->failure);
  g_free (self->last_line);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Report, clear_report)

static GSubprocess *
start (const char *python, const char *path, const char *folder, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);
  g_autofree char *package_folder = pv_file_find_helper ("app", "python");
  g_autofree char *in_environment = g_build_filename (python, "bin", "python", NULL);
  g_autofree char *program =
      g_find_program_in_path (g_file_test (in_environment, G_FILE_TEST_EXISTS) ? in_environment : python);
  g_autofree char *shown = g_filename_display_name (python);

  if (!program)
    {
      g_set_error (
          error, PV_ERROR, PV_ERROR_NEEDS_PYTHON,
          _ ("there is no program '%s' to read it with. Name a Python that has Keras and TensorFlow; `pip install tensorflow` installs both."),
          shown);
      return NULL;
    }
  g_subprocess_launcher_setenv (launcher, "KERAS_BACKEND", "tensorflow", TRUE);
  g_subprocess_launcher_setenv (launcher, "PYTHONIOENCODING", "utf-8:replace", TRUE);

  /* Else TensorFlow takes all the memory of every card. */
  g_subprocess_launcher_setenv (launcher, "TF_FORCE_GPU_ALLOW_GROWTH", "true", FALSE);
  return g_subprocess_launcher_spawn (launcher, error, program, "-B", "-c", PROGRAM, package_folder, path,
                                      folder, NULL);
}

static void
take_line (Report *self, const char *line, PvProgressSink *progress)
{
  for (guint i = 0; i < G_N_ELEMENTS (stages); i++)
    if (g_str_equal (line, stages[i].line))
      pv_progress_sink_report (progress, stages[i].activity, stages[i].fraction, NULL);

  if (g_str_equal (line, TAG "missing"))
    self->lacks_keras = TRUE;
  else if (g_str_has_prefix (line, FAILED) && !self->failure)
    self->failure = g_utf8_make_valid (line + strlen (FAILED), -1);
  else if (line[0] != '\0' && !g_str_has_prefix (line, TAG))
    {
      g_free (self->last_line);
      self->last_line = g_utf8_make_valid (line, -1);
    }
}

static gboolean
follow (GSubprocess *process, Report *report, PvProgressSink *progress, GError **error)
{
  g_autoptr (GDataInputStream) lines = g_data_input_stream_new (g_subprocess_get_stdout_pipe (process));
  GCancellable *cancellable = pv_progress_sink_get_cancellable (progress);

  for (;;)
    {
      g_autofree char *line = g_data_input_stream_read_line (lines, NULL, cancellable, NULL);

      if (!line)
        return g_subprocess_wait (process, cancellable, error);
      take_line (report, line, progress);
    }
}

static gboolean
fail_by_report (const Report *report, const char *python, GError **error)
{
  g_autofree char *shown = g_filename_display_name (python);

  if (report->lacks_keras)
    return pv_fail (
        error, PV_ERROR_NEEDS_PYTHON,
        _ ("the Python '%s' lacks Keras or TensorFlow. `pip install tensorflow` installs both. Or name the Python in which you use them."),
        shown);
  if (report->failure)
    return pv_fail (error, PV_ERROR_FILE, "%s", report->failure);
  return pv_fail (
      error, PV_ERROR_FILE,
      _ ("'%s' has ended without a graph. It has to be Python 3.9 or later. Its last words were: %s"), shown,
      report->last_line ? report->last_line : _ ("none"));
}

gboolean
pv_keras_run_python (const char *python, const char *path, const char *folder, PvProgressSink *progress,
                     GError **error)
{
  g_autoptr (GSubprocess) process = start (python, path, folder, error);
  g_autofree char *graph = g_build_filename (folder, PV_SAVED_MODEL_BINARY, NULL);
  g_auto (Report) report = { 0 };

  if (!process)
    return FALSE;
  if (!follow (process, &report, progress, error))
    {
      /* It must have ended before its folder is removed. */
      g_subprocess_force_exit (process);
      g_subprocess_wait (process, NULL, NULL);
      return FALSE;
    }
  if (g_subprocess_get_successful (process) && g_file_test (graph, G_FILE_TEST_IS_REGULAR))
    return TRUE;
  return fail_by_report (&report, python, error);
}
