/* The conformance suite on every device that the plug-ins find, and the CPU on odd builds of its libraries.
 */
#include "tests/kernels/pv-test-backends.h"

#define ODD_OPENBLAS pv_test_build_path ("tests/kernels/libodd-openblas.so")
#define ODD_ONEDNN pv_test_build_path ("tests/kernels/libodd-onednn.so")

/* The cases of one primitive and one type, whose names start alike. */
typedef struct
{
  const char *backend;
  const PvConformanceCase *cases;
  guint n_cases;
} Group;

static void
check_or_skip (const PvConformanceCase *one, const PvOpenDevice *device, const PvOpenDevice *reference)
{
  g_autoptr (GError) error = NULL;

  if (pv_conformance_check (one, device, reference, &error))
    return;
  if (!g_error_matches (error, PV_ERROR, PV_ERROR_UNSUPPORTED))
    g_error ("%s: %s", one->name, error->message);
  g_test_skip (error->message);
}

static void
test_group (gconstpointer data)
{
  const Group *group = data;
  g_autoptr (GError) error = NULL;
  PvOpenDevice device, reference;

  g_assert_true (pv_conformance_open_reference (group->backend, &reference, NULL));
  pv_hardware_open (group->backend, &device, &error);
  g_assert_no_error (error);
  for (guint i = 0; i < group->n_cases; i++)
    check_or_skip (&group->cases[i], &device, &reference);
  device.backend->close (device.context);
  reference.backend->close (reference.context);
}

/* None of these may fall through to the code of another type or op. */
static void
test_undefined_primitives_are_refused (gconstpointer backend)
{
  static const PvPrimitive undefined[] = {
    { .kind = PV_PRIMITIVE_COPY, .dtype = PV_DTYPE_COMPLEX128 },
    { .kind = PV_PRIMITIVE_COPY, .dtype = PV_DTYPE_REF_OFFSET + PV_DTYPE_FLOAT32 },
    { .kind = PV_PRIMITIVE_CAST, .dtype = PV_DTYPE_FLOAT32, .cast = PV_DTYPE_STRING },
    { .kind = PV_PRIMITIVE_CAST, .dtype = PV_DTYPE_FLOAT16, .cast = PV_DTYPE_UINT8 },
    { .kind = PV_PRIMITIVE_GEMM, .dtype = PV_DTYPE_BOOL },
    { .kind = PV_PRIMITIVE_RANDOM, .dtype = PV_DTYPE_FLOAT16 },
    { .kind = PV_PRIMITIVE_MAP, .dtype = PV_DTYPE_INT32, .chain = { { .op = PV_SCALAR_EXP } }, .n_links = 1 },
    { .kind = PV_PRIMITIVE_MAP, .dtype = PV_DTYPE_FLOAT32, .chain = { { .op = G_MAXINT8 } }, .n_links = 1 },
  };
  PvOpenDevice device;

  g_assert_true (pv_hardware_open (backend, &device, NULL));
  for (guint i = 0; i < G_N_ELEMENTS (undefined); i++)
    {
      g_autoptr (GError) error = NULL;
      PvLaunch launch = { .primitive = &undefined[i] };

      g_assert_false (device.backend->prepare (device.context, &launch, &error));
      g_assert_error (error, PV_ERROR, PV_ERROR_UNSUPPORTED);
    }
  device.backend->close (device.context);
}

static void
test_missing_backend (gconstpointer reason)
{
  g_test_skip (reason);
}

static char *
dup_group_name (const PvConformanceCase *one)
{
  g_auto (GStrv) words = g_strsplit (one->name, "/", 3);

  return g_strconcat (words[0], "/", words[1], NULL);
}

static void
add_device (const char *prefix, const char *backend, const GArray *cases)
{
  guint first = 0;

  while (first < cases->len)
    {
      Group group = { .backend = backend, .cases = &g_array_index (cases, PvConformanceCase, first) };
      g_autofree char *name = dup_group_name (group.cases);
      g_autofree char *path = g_strdup_printf ("%s/%s/%s-%u", prefix, backend, name, first);

      while (first + group.n_cases < cases->len && g_str_has_prefix (group.cases[group.n_cases].name, name))
        group.n_cases++;
      g_test_add_data_func_full (path, g_memdup2 (&group, sizeof group), test_group, g_free);
      first += group.n_cases;
    }
}

/* Loads the library at @path, whose functions then hide those of all libraries that are loaded later. Gives
 * the address of its @variable. */
static const int *
load_odd_library (const char *path, const char *variable)
{
  GModule *module = g_module_open (path, G_MODULE_BIND_LAZY);
  gpointer address = NULL;

  g_assert_nonnull (module);
  g_assert_true (g_module_symbol (module, variable, &address));
  return address;
}

static void
test_selftest_catches_a_wrong_openblas (void)
{
  g_autofree char *asan_options = NULL;
  g_autofree char *printed = NULL;

  IN_OWN_PROCESS ();
  asan_options = g_strconcat ("verify_asan_link_order=0:", g_getenv ("ASAN_OPTIONS"), NULL);
  g_setenv ("ASAN_OPTIONS", asan_options, TRUE);
  g_setenv ("LD_PRELOAD", ODD_OPENBLAS, TRUE);
  g_setenv (PV_GPU_BACKENDS_VARIABLE, pv_test_temporary_path ("."), TRUE);
  printed = run_selftest ("--json", 1);
  pv_assert_contains (printed, "cpu: float32/gemm/plain-nt: element 0 is 0, but should be");
}

static void
test_all_devices_share_the_buffers_of_openblas (void)
{
  g_autoptr (PvStudy) study = NULL;
  g_autoptr (PvStudy) fed = NULL;
  g_autoptr (PvRun) run = NULL;
  const int *most_callers;

  IN_OWN_PROCESS ();
  g_setenv ("OMP_NUM_THREADS", "8", TRUE);
  most_callers = load_odd_library (ODD_OPENBLAS, "pv_most_callers");
  study = pv_test_open (NODES (CONST ("a", DIM (256) DIM (256), "1", DEVICE ("/gpu:0")),
                               CONST ("b", DIM (256) DIM (256), "2", DEVICE ("/gpu:1")),
                               OP ("aa", "MatMul", "'a', 'a'", DEVICE ("/gpu:0")),
                               OP ("bb", "MatMul", "'b', 'b'", DEVICE ("/gpu:1"))),
                        "CPU:0,GPU:0=planned,GPU:1=planned");
  fed = pv_test_feed (study, "a", "b", NULL);
  run = pv_run (fed, &(PvRunOptions){ .n_steps = 20 }, NULL);
  g_assert_cmpuint (run->problems->len, ==, 0);
  g_assert_cmpint (*most_callers, >, 0);
  g_assert_cmpint (*most_callers, <=, 3);
}

static void
test_nans_get_through_a_onednn_with_other_threads (void)
{
  g_autofree char *failure = NULL;
  const int *n_executions;

  IN_OWN_PROCESS ();
  n_executions = load_odd_library (ODD_ONEDNN, "pv_n_executions");
  failure = check_case (PV_BACKEND_CPU, "float32/conv/nans-through-relu6");
  g_assert_cmpstr (failure, ==, NULL);
  g_assert_cmpint (*n_executions, >, 0);
}

/* With `-m slow`, a processor too gets the cases that are meant for GPUs. */
static void
add_real_devices (const GArray *cases, const GArray *gpu_cases)
{
  const PvHardware *hardware = pv_hardware_discover (TRUE);

  for (guint i = 0; i < hardware->devices->len; i++)
    {
      const PvPhysicalDevice *device = &g_array_index (hardware->devices, PvPhysicalDevice, i);
      gboolean gets_gpu_cases = g_str_equal (device->type, "GPU") || g_test_slow ();

      add_device ("/conformance", device->backend, gets_gpu_cases ? gpu_cases : cases);
    }
  for (guint i = 0; i < hardware->missing_backends->len; i++)
    {
      const PvMissingBackend *missing_backend =
          &g_array_index (hardware->missing_backends, PvMissingBackend, i);
      g_autofree char *path = g_strconcat ("/conformance/", missing_backend->backend, NULL);

      g_test_add_data_func (path, missing_backend->reason, test_missing_backend);
    }
}

int
main (int argc, char **argv)
{
  g_autoptr (GArray) cases = pv_conformance_list_cases (FALSE);
  g_autoptr (GArray) gpu_cases = pv_conformance_list_cases (TRUE);
  gboolean is_double = g_strv_contains ((const char *const *) argv, "double");

  pv_test_init (&argc, &argv);
  if (is_double)
    {
      add_device ("/conformance-on-the-double", "cuda:1", gpu_cases);
      return g_test_run ();
    }

  g_test_add_func ("/cpu/selftest-catches-a-wrong-openblas", test_selftest_catches_a_wrong_openblas);
  g_test_add_func ("/cpu/all-devices-share-the-buffers-of-openblas",
                   test_all_devices_share_the_buffers_of_openblas);
  g_test_add_func ("/cpu/nans-get-through-a-onednn-with-other-threads",
                   test_nans_get_through_a_onednn_with_other_threads);
  g_test_add_data_func ("/cpu/undefined-primitives-are-refused", PV_BACKEND_CPU,
                        test_undefined_primitives_are_refused);
  g_test_add_data_func ("/gpu/undefined-primitives-are-refused", PV_BACKEND_REFERENCE,
                        test_undefined_primitives_are_refused);
  if (!g_test_subprocess ())
    add_real_devices (cases, gpu_cases);
  return g_test_run ();
}
