/* What the tests of the backends share. */
#pragma once

#include <sys/wait.h>

#include "core/run/conformance/pv-conformance.h"
#include "tests/pv-test.h"

/* Discovery happens once, a library stays loaded and a lost card stays lost, so some tests need a process of
 * their own. */
#define IN_OWN_PROCESS()                                                  \
  if (!g_test_subprocess ())                                              \
    {                                                                     \
      g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR); \
      g_test_trap_assert_passed ();                                       \
      return;                                                             \
    }

/* Why the conformance case of that name fails on @backend, owned by the caller; NULL if it passes. */
static inline char *
check_case (const char *backend, const char *name)
{
  g_autoptr (GArray) cases = pv_conformance_list_cases (FALSE);
  g_autoptr (GError) error = NULL;
  const PvConformanceCase *one = (PvConformanceCase *) cases->data;
  PvOpenDevice device, reference;

  while (!g_str_equal (one->name, name))
    one++;
  g_assert_true (pv_conformance_open_reference (backend, &reference, NULL));
  g_assert_true (pv_hardware_open (backend, &device, NULL));
  pv_conformance_check (one, &device, &reference, &error);
  device.backend->close (device.context);
  reference.backend->close (reference.context);
  return error ? g_strdup (error->message) : NULL;
}

/* What `placeviz-cli selftest OPTION` prints in the environment of this process, owned by the caller. */
static inline char *
run_selftest (const char *option, int expected_status)
{
  const char *argv[] = { pv_test_build_path ("app/placeviz-cli"), "selftest", option, NULL };
  g_autofree char *complaints = NULL;
  char *printed;
  int status;

  g_assert_true (g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, &printed, &complaints,
                               &status, NULL));
  if (!WIFEXITED (status) || WEXITSTATUS (status) != expected_status)
    g_error ("selftest ended with %#x: %s", status, complaints);
  return printed;
}

/* Why discovery found no device for @backend; NULL if it has nothing to say. */
static inline const char *
find_missing_backend (const char *backend)
{
  const GArray *missing_backends = pv_hardware_discover (TRUE)->missing_backends;

  for (guint i = 0; i < missing_backends->len; i++)
    if (g_str_equal (g_array_index (missing_backends, PvMissingBackend, i).backend, backend))
      return g_array_index (missing_backends, PvMissingBackend, i).reason;
  return NULL;
}
