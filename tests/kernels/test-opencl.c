/* The OpenCL backend on a real driver, such as PoCL, which is made to pass for a GPU without doubles. */

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <clblast_c.h>
#include <dlfcn.h>
#include <unistd.h>

#include "tests/kernels/pv-test-backends.h"

#define ON_SYCL DEVICE ("/device:SYCL:0")
#define NVIDIA_VENDOR_ID 0x10DE

/* What else the driver is to pass for. A test sets this before discovery. */
static struct
{
  const char *nvidia_model;
  gboolean is_idle_rusticl;
} disguise;

static cl_device_id first_device;

#define FIND_REAL(library, function)      \
  __typeof__ (function) *real_##function; \
  *(void **) &real_##function = dlsym (dlopen (library, RTLD_LAZY), #function)

/* The plug-in finds these before the driver's own. */
cl_int
clGetDeviceInfo (cl_device_id device, cl_device_info param_name, size_t param_value_size, void *param_value,
                 size_t *param_value_size_ret)
{
  FIND_REAL ("libOpenCL.so.1", clGetDeviceInfo);
  cl_int status =
      real_clGetDeviceInfo (device, param_name, param_value_size, param_value, param_value_size_ret);

  if (!first_device)
    first_device = device;
  if (!param_value)
    return status;

  if (param_name == CL_DEVICE_DOUBLE_FP_CONFIG)
    *(cl_device_fp_config *) param_value = 0;
  if (param_name == CL_DEVICE_TYPE)
    *(cl_device_type *) param_value = CL_DEVICE_TYPE_GPU;
  if (param_name == CL_DEVICE_VENDOR_ID && disguise.nvidia_model)
    *(cl_uint *) param_value = NVIDIA_VENDOR_ID;
  if (param_name == CL_DEVICE_NAME && disguise.nvidia_model)
    g_strlcpy (param_value, disguise.nvidia_model, param_value_size);
  return status;
}

cl_int
clGetPlatformInfo (cl_platform_id platform, cl_platform_info param_name, size_t param_value_size,
                   void *param_value, size_t *param_value_size_ret)
{
  FIND_REAL ("libOpenCL.so.1", clGetPlatformInfo);
  cl_int status =
      real_clGetPlatformInfo (platform, param_name, param_value_size, param_value, param_value_size_ret);

  if (param_value && param_name == CL_PLATFORM_NAME && disguise.is_idle_rusticl)
    g_strlcpy (param_value, "rusticl", param_value_size);
  return status;
}

cl_int
clGetDeviceIDs (cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                cl_device_id *devices, cl_uint *num_devices)
{
  FIND_REAL ("libOpenCL.so.1", clGetDeviceIDs);

  if (disguise.is_idle_rusticl)
    return CL_DEVICE_NOT_FOUND;
  return real_clGetDeviceIDs (platform, device_type, num_entries, devices, num_devices);
}

static void
test_a_gpu_is_found_and_named (void)
{
  g_autoptr (PvStudy) study = pv_test_open (CONST ("x", "", "1", ""), "local");

  g_assert_cmpuint (study->machine->n_devices, >, 1);
  g_assert_cmpstr (pv_test_device (study, "x"), ==, "GPU:0");
}

static void
test_sycl_devices_can_be_bound (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      NODES (CONST ("x", DIM (2), "-1, 4", DEVICE ("/cpu:0")), OP ("y", "Relu", "'x'", ON_SYCL)),
      "CPU:0,SYCL:0=opencl:0");
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (PvRun) run = pv_test_run (study, log);

  pv_assert_contains (log->str, "Copy x:0  CPU:0 -> SYCL:0  8 bytes\ny:0 = [0, 4]");
  g_assert_false (pv_run_is_emulated (run));
}

static void
test_float64_is_refused_by_name (void)
{
  g_autoptr (PvStudy) study = pv_test_open (NODES (CONST_OF ("x", "DOUBLE", "", "double_val: 1", ""),
                                                   NODE ("y", "Neg", "'x'", TYPE ("T", "DOUBLE"))),
                                            "CPU:0,GPU:0=opencl:0");
  g_autoptr (PvRun) run = pv_test_run (study, NULL);

  pv_assert_contains (pv_problems_get (run->problems, 0)->message,
                      "y (Neg) on GPU:0: this OpenCL device cannot compute with float64");
}

static void
test_a_buffer_beyond_the_device_names_the_node (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      NODES (CONST ("one", "", "1", ""), INTS ("dims", DIM (2), "1000000"), INTS ("axes", DIM (2), "0, 1"),
             OP ("huge", "Fill", "'dims', 'one'", ""), OP ("y", "Sum", "'huge', 'axes'", "")),
      "CPU:0,GPU:0=opencl:0");
  g_autoptr (PvRun) run = pv_test_run (study, NULL);

  pv_assert_contains (pv_problems_get (run->problems, 0)->message,
                      "huge (Fill) on GPU:0: out of memory for 4.0");
}

/* The test double of CUDA has an old card 0 and a new card 1. OpenCL offers one of them again, as @model. */
static gboolean
is_taken_by_opencl (const char *model)
{
  const GArray *devices;

  /* Through the link, the plug-in would not find it. */
  g_assert_nonnull (g_module_open (pv_test_build_path ("tests/kernels/cuda-double/libcuda-double.so"),
                                   G_MODULE_BIND_LOCAL));
  g_assert_no_errno (symlink (pv_test_build_path ("tests/kernels/cuda-double/libplaceviz-cuda.so"),
                              pv_test_temporary_path ("libplaceviz-cuda.so")));
  g_assert_no_errno (symlink (pv_test_build_path ("kernels/libplaceviz-opencl.so"),
                              pv_test_temporary_path ("libplaceviz-opencl.so")));
  g_setenv (PV_GPU_BACKENDS_VARIABLE, pv_test_temporary_path ("."), TRUE);
  g_setenv ("CUDA_VISIBLE_DEVICES", "0,1", TRUE);
  g_setenv ("PV_DOUBLE_OLD_CARD", "0", TRUE);
  disguise.nvidia_model = model;

  devices = pv_hardware_discover (TRUE)->devices;
  g_assert_cmpstr (g_array_index (devices, PvPhysicalDevice, 1).backend, ==, "cuda:1");
  g_assert_cmpstr (g_array_index (devices, PvPhysicalDevice, 2).backend, ==, "opencl:0");
  return g_array_index (devices, PvPhysicalDevice, 2).is_default;
}

static void
test_it_takes_a_card_that_cuda_refuses (void)
{
  IN_OWN_PROCESS ();
  g_assert_true (is_taken_by_opencl ("Test double 0, not a GPU"));
}

static void
test_it_leaves_a_card_that_cuda_serves (void)
{
  IN_OWN_PROCESS ();
  g_assert_false (is_taken_by_opencl ("Test double 1, not a GPU"));
}

static void
test_an_idle_rusticl_says_what_to_set (void)
{
  IN_OWN_PROCESS ();
  disguise.is_idle_rusticl = TRUE;
  pv_assert_contains (find_missing_backend ("opencl"), "RUSTICL_ENABLE=radeonsi");
}

/* CLBlast's second kernel with oblong tiles, as some GPUs have it, but for products of every size. */
static void
tune_clblast_badly (void)
{
  static const struct
  {
    const char *name;
    size_t value;
  } tuning[] = {
    { .name = "GEMMK", .value = 1 }, { .name = "KREG", .value = 4 },  { .name = "KWG", .value = 1 },
    { .name = "KWI", .value = 1 },   { .name = "MDIMA", .value = 8 }, { .name = "MDIMC", .value = 8 },
    { .name = "MWG", .value = 16 },  { .name = "NDIMB", .value = 8 }, { .name = "NDIMC", .value = 8 },
    { .name = "NWG", .value = 64 },  { .name = "SA", .value = 0 },    { .name = "SB", .value = 0 },
    { .name = "STRM", .value = 0 },  { .name = "STRN", .value = 0 },  { .name = "VWM", .value = 1 },
    { .name = "VWN", .value = 1 },
  };
  const char *names[G_N_ELEMENTS (tuning)];
  size_t values[G_N_ELEMENTS (tuning)];
  const char *threshold = "XGEMM_MIN_INDIRECT_SIZE";
  FIND_REAL ("libclblast.so.1", CLBlastOverrideParameters);

  for (guint i = 0; i < G_N_ELEMENTS (tuning); i++)
    {
      names[i] = tuning[i].name;
      values[i] = tuning[i].value;
    }
  g_assert_cmpint (real_CLBlastOverrideParameters (first_device, "Xgemm", CLBlastPrecisionSingle,
                                                   G_N_ELEMENTS (names), names, values),
                   ==, CLBlastSuccess);
  g_assert_cmpint (real_CLBlastOverrideParameters (first_device, "GemmRoutine", CLBlastPrecisionSingle, 1,
                                                   &threshold, &(size_t){ 1 }),
                   ==, CLBlastSuccess);
}

static void
test_a_bad_tuning_of_clblast_is_mended (void)
{
  g_autofree char *failure = NULL;

  IN_OWN_PROCESS ();
  pv_hardware_discover (TRUE);
  tune_clblast_badly ();
  failure = check_case ("opencl:0", "float32/gemm/plain-nn");
  g_assert_cmpstr (failure, ==, NULL);
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  if (!g_test_subprocess ())
    pv_test_need_backend ("opencl:0");
  g_test_add_func ("/opencl/a-gpu-is-found-and-named", test_a_gpu_is_found_and_named);
  g_test_add_func ("/opencl/sycl-devices-can-be-bound", test_sycl_devices_can_be_bound);
  g_test_add_func ("/opencl/float64-is-refused-by-name", test_float64_is_refused_by_name);
  g_test_add_func ("/opencl/a-buffer-beyond-the-device-names-the-node",
                   test_a_buffer_beyond_the_device_names_the_node);
  g_test_add_func ("/opencl/it-takes-a-card-that-cuda-refuses", test_it_takes_a_card_that_cuda_refuses);
  g_test_add_func ("/opencl/it-leaves-a-card-that-cuda-serves", test_it_leaves_a_card_that_cuda_serves);
  g_test_add_func ("/opencl/an-idle-rusticl-says-what-to-set", test_an_idle_rusticl_says_what_to_set);
  g_test_add_func ("/opencl/a-bad-tuning-of-clblast-is-mended", test_a_bad_tuning_of_clblast_is_mended);
  return g_test_run ();
}
