#include "app/cli/pv-cli-command.h"
#include "core/run/conformance/pv-conformance.h"
#include "core/run/pv-copy-route.h"
#include "core/run/pv-fast-paths.h"

#define MAX_FAILURES_PRINTED 10

typedef struct
{
  guint n_passed;
  guint n_failed;
  guint n_skipped;
  const char *why_skipped; /* interned */
} Tally;

static const struct
{
  const char *key;
  const char *text;
} routes[] = {
  [PV_COPY_ROUTE_DIRECT] = { .key = "direct", .text = N_ ("directly") },
  [PV_COPY_ROUTE_DRIVER] = { .key = "driver", .text = N_ ("through the host, by the driver") },
  [PV_COPY_ROUTE_HOST] = { .key = "host", .text = N_ ("through the host") },
  [PV_COPY_ROUTE_DETOUR] = { .key = "detour",
                             .text = N_ ("through the host, because the driver's own copy arrives damaged") },
};

/* A device that has been opened. */
typedef struct
{
  const char *backend;
  PvOpenDevice open;
} Subject;

static void
close_subject (gpointer data)
{
  const Subject *subject = data;

  subject->open.backend->close (subject->open.context);
}

static void
fail (PvCli *cli, const char *backend, const char *what, const GError *error)
{
  g_autofree char *message = g_strdup_printf ("%s: %s: %s", backend, what, error->message);

  pv_cli_fail (cli, PV_EXIT_FAILED, NULL, message);
}

static Tally
run_cases (PvCli *cli, const Subject *subject, const GArray *cases, const PvOpenDevice *reference)
{
  PvProgressSink progress = pv_cli_make_progress_sink (cli);
  Tally tally = { 0 };

  for (guint i = 0; i < cases->len; i++)
    {
      const PvConformanceCase *one = &g_array_index (cases, PvConformanceCase, i);
      double fraction = (double) i / cases->len;
      g_autoptr (GError) error = NULL;

      pv_progress_sink_printf (&progress, fraction, "%s, %.0f%%", subject->backend, 100 * fraction);
      if (pv_conformance_check (one, &subject->open, reference, &error))
        tally.n_passed++;
      else if (g_error_matches (error, PV_ERROR, PV_ERROR_UNSUPPORTED))
        {
          tally.n_skipped++;
          tally.why_skipped = g_intern_string (error->message);
        }
      else if (++tally.n_failed <= MAX_FAILURES_PRINTED)
        fail (cli, subject->backend, one->name, error);
    }
  pv_cli_erase_progress (cli);
  return tally;
}

/* A case in which the device does not take the @path counts for nothing. */
static Tally
run_fast_path (PvCli *cli, const Subject *subject, const GArray *cases, PvFastPaths path)
{
  g_autofree char *label = g_strdup_printf ("%s: %s", subject->backend, pv_fast_path_get_name (path));
  Tally tally = { 0 };

  for (guint i = 0; i < cases->len; i++)
    {
      const PvConformanceCase *one = &g_array_index (cases, PvConformanceCase, i);
      g_autoptr (GError) error = NULL;
      gboolean is_taken;

      if (!pv_conformance_suits_fast_path (one, path))
        continue;
      if (pv_conformance_check_fast_path (one, &subject->open, path, &is_taken, &error))
        tally.n_passed += is_taken ? 1 : 0;
      else if (++tally.n_failed <= MAX_FAILURES_PRINTED)
        fail (cli, label, one->name, error);
    }
  return tally;
}

static void
report_fast_path (PvCli *cli, const Subject *subject, PvFastPaths path, Tally tally)
{
  const char *name = pv_fast_path_get_name (path);

  if (cli->json)
    json_array_append_new (pv_cli_get_array (cli, "fast_paths"),
                           json_pack ("{s:s, s:s, s:i, s:i}", "backend", subject->backend, "name", name,
                                      "passed", (int) tally.n_passed, "failed", (int) tally.n_failed));
  else if (tally.n_failed > 0)
    printf (_ ("  %-9s %-12s %u passed, %u failed; %s=%s turns it off\n"), subject->backend, name,
            tally.n_passed, tally.n_failed, PV_NO_FAST_PATHS_VARIABLE, name);
  else if (tally.n_passed > 0)
    printf (_ ("  %-9s %-12s %u passed\n"), subject->backend, name, tally.n_passed);
  else
    printf (_ ("  %-9s %-12s skipped, because this device never takes it\n"), subject->backend, name);
}

static void
test_fast_paths (PvCli *cli, const GArray *subjects, PvFastPaths allowed)
{
  g_autoptr (GArray) cases = pv_conformance_list_cases (TRUE);
  guint n_reported = 0;

  if (cli->json)
    pv_cli_get_array (cli, "fast_paths");
  for (guint i = 0; i < subjects->len; i++)
    {
      const Subject *subject = &g_array_index (subjects, Subject, i);

      PV_FOR_EACH_FAST_PATH (path, subject->open.backend->fast_paths & allowed)
        {
          if (n_reported++ == 0 && !cli->json)
            puts (_ ("Fast paths, each against the plain path of its device:"));
          report_fast_path (cli, subject, path, run_fast_path (cli, subject, cases, path));
        }
    }
}

/* Leaves the device open, in @subjects. */
static Tally
test_device (PvCli *cli, const PvPhysicalDevice *device, GArray *subjects)
{
  g_autoptr (GArray) cases = pv_conformance_list_cases (g_str_equal (device->type, "GPU"));
  g_autoptr (GError) error = NULL;
  Subject subject = { .backend = device->backend };
  PvOpenDevice reference;
  Tally tally;

  if (!pv_hardware_open (device->backend, &subject.open, &error))
    {
      fail (cli, device->backend, _ ("opening"), error);
      return (Tally){ .n_failed = 1 };
    }
  g_array_append_val (subjects, subject);
  if (!pv_conformance_open_reference (device->backend, &reference, &error))
    {
      fail (cli, device->backend, _ ("opening the reference"), error);
      return (Tally){ .n_failed = 1 };
    }
  tally = run_cases (cli, &subject, cases, &reference);
  reference.backend->close (reference.context);
  return tally;
}

static void
report_device (PvCli *cli, const PvPhysicalDevice *device, Tally tally)
{
  if (cli->json)
    {
      json_array_append_new (pv_cli_get_array (cli, "devices"),
                             json_pack ("{s:s, s:s, s:i, s:i, s:i, s:s?}", "backend", device->backend,
                                        "description", device->description, "passed", (int) tally.n_passed,
                                        "failed", (int) tally.n_failed, "skipped", (int) tally.n_skipped,
                                        "why_skipped", tally.why_skipped));
      return;
    }
  printf (_ ("%-9s %s: %u passed, %u failed, %u skipped\n"), device->backend, device->description,
          tally.n_passed, tally.n_failed, tally.n_skipped);
  if (tally.why_skipped)
    /* Translators: the first field is blank, and the last is an error message. */
    printf (_ ("%-9s skipped because %s\n"), "", tally.why_skipped);
  fflush (stdout);
}

static void
test_link (PvCli *cli, const Subject *sender, const Subject *receiver)
{
  g_autofree char *link = g_strdup_printf ("%s -> %s", sender->backend, receiver->backend);
  g_autoptr (GError) error = NULL;
  PvCopyRoute route;
  gboolean is_found = pv_copy_route_find (&sender->open, &receiver->open, &route, &error);
  gboolean has_passed = is_found && pv_copy_route_check (route, &sender->open, &receiver->open, &error);

  if (!has_passed)
    fail (cli, link, _ ("copying"), error);
  if (cli->json)
    json_array_append_new (pv_cli_get_array (cli, "links"),
                           json_pack ("{s:s, s:s, s:s?, s:b}", "from", sender->backend, "to",
                                      receiver->backend, "route", is_found ? routes[route].key : NULL,
                                      "passed", has_passed));
  else if (is_found)
    printf ("  %-22s %s, %s\n", link, has_passed ? _ ("passed") : _ ("failed"), _ (routes[route].text));
}

static void
test_links (PvCli *cli, const GArray *subjects)
{
  if (cli->json)
    pv_cli_get_array (cli, "links");
  else if (subjects->len > 1)
    puts (_ ("Copies:"));
  for (guint from = 0; from < subjects->len; from++)
    for (guint to = 0; to < subjects->len; to++)
      if (from != to)
        test_link (cli, &g_array_index (subjects, Subject, from), &g_array_index (subjects, Subject, to));
}

/* Every device of the computer, unless the options pick some. */
static gboolean
is_wanted (const PvCli *cli, const PvPhysicalDevice *device)
{
  for (guint i = 0; i < cli->study->machine->n_devices; i++)
    if (g_str_equal (cli->study->machine->devices[i].backend, device->backend))
      return TRUE;
  return !cli->options.machine && !cli->options.visible;
}

static gboolean
run_command (PvCli *cli, GError **error)
{
  const PvHardware *hardware = pv_hardware_discover (TRUE);
  g_autoptr (GArray) subjects = g_array_new (FALSE, FALSE, sizeof (Subject));
  PvFastPaths allowed;

  if (!pv_fast_paths_find_allowed (TRUE, &allowed, error))
    return FALSE;

  g_array_set_clear_func (subjects, close_subject);
  for (guint i = 0; i < hardware->devices->len; i++)
    {
      const PvPhysicalDevice *device = &g_array_index (hardware->devices, PvPhysicalDevice, i);

      if (is_wanted (cli, device))
        report_device (cli, device, test_device (cli, device, subjects));
    }
  test_fast_paths (cli, subjects, allowed);
  test_links (cli, subjects);
  pv_cli_list_missing (cli, hardware->missing_backends);
  return TRUE;
}

const PvCliCommand pv_cli_selftest_command = {
  .name = "selftest",
  .usage = "",
  .summary = N_ ("Check every primitive on this computer's devices, and the copies between them"),
  .run = run_command,
};
