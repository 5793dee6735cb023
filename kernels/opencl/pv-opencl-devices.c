/* The devices of all platforms, in one list, and the programs that are compiled for them. */
#include <string.h>

#include "kernels/opencl/pv-opencl.h"

#define NVIDIA_VENDOR_ID 0x10DE
#define MAX_LISTED 64
#define LARGEST_BLOCK_SIZE 256
#define MAX_TEXT 1024

gboolean
pv_opencl_check (cl_int status, const char *call, GError **error)
{
  if (status == CL_SUCCESS)
    return TRUE;

  /* A driver may find room for a buffer only when it is first used. */
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY)
    return pv_fail (error, PV_ERROR_RUN, _ ("out of memory in %s"), call);
  if (status == CL_OUT_OF_RESOURCES || status == CL_DEVICE_NOT_AVAILABLE)
    return pv_fail (error, PV_ERROR_RUN, _ ("the device is out of memory or has been lost (%s gave %d)"),
                    call, status);
  return pv_fail (error, PV_ERROR_RUN, _ ("%s failed with OpenCL's error %d"), call, status);
}

/* What a device will not tell stays zero. */
#define ASK(id, what, answer) clGetDeviceInfo (id, what, sizeof (answer), &(answer), NULL)

static gboolean
is_usable (cl_device_id id)
{
  char version[MAX_TEXT] = "";
  cl_bool is_available = CL_FALSE;
  cl_bool has_compiler = CL_FALSE;

  ASK (id, CL_DEVICE_VERSION, version);
  ASK (id, CL_DEVICE_AVAILABLE, is_available);
  ASK (id, CL_DEVICE_COMPILER_AVAILABLE, has_compiler);
  return is_available && has_compiler && g_strcmp0 (version, "OpenCL 1.2") >= 0;
}

static guint
choose_block_size (cl_device_id id)
{
  size_t largest = 0;
  guint size = LARGEST_BLOCK_SIZE;

  ASK (id, CL_DEVICE_MAX_WORK_GROUP_SIZE, largest);
  while (size > MAX (largest, 1))
    size /= 2;
  return size;
}

static PvOpenclDevice *
new_device (cl_device_id id)
{
  PvOpenclDevice *self = g_new0 (PvOpenclDevice, 1);
  cl_device_fp_config doubles = 0;
  cl_device_fp_config floats = 0;

  ASK (id, CL_DEVICE_DOUBLE_FP_CONFIG, doubles);
  ASK (id, CL_DEVICE_SINGLE_FP_CONFIG, floats);
  ASK (id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, self->largest_buffer);
  self->id = id;
  self->block_size = choose_block_size (id);
  self->has_doubles = doubles != 0;
  self->divides_exactly = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  return self;
}

static void
add_devices (GPtrArray *devices, cl_platform_id platform)
{
  cl_device_id ids[MAX_LISTED];
  cl_uint n_ids = 0;

  if (clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, MAX_LISTED, ids, &n_ids) != CL_SUCCESS)
    return;
  for (guint i = 0; i < MIN (n_ids, MAX_LISTED); i++)
    if (is_usable (ids[i]))
      g_ptr_array_add (devices, new_device (ids[i]));
}

static guint
list_platforms (cl_platform_id platforms[MAX_LISTED])
{
  cl_uint n_platforms = 0;

  if (clGetPlatformIDs (MAX_LISTED, platforms, &n_platforms) != CL_SUCCESS)
    return 0;
  return MIN (n_platforms, MAX_LISTED);
}

static gpointer
list_devices (gpointer unused)
{
  GPtrArray *devices = g_ptr_array_new ();
  cl_platform_id platforms[MAX_LISTED];
  guint n_platforms = list_platforms (platforms);

  for (guint i = 0; i < n_platforms; i++)
    add_devices (devices, platforms[i]);
  return devices;
}

static const GPtrArray *
get_devices (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, list_devices, NULL);
}

/* Mesa's driver offers no device until the environment names the kind. */
static gboolean
is_rusticl_idle (void)
{
  cl_platform_id platforms[MAX_LISTED];
  guint n_platforms = list_platforms (platforms);

  for (guint i = 0; i < n_platforms; i++)
    {
      char name[MAX_TEXT] = "";
      cl_uint n_ids = 0;

      clGetPlatformInfo (platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
      if (g_ascii_strcasecmp (name, "rusticl") == 0)
        return clGetDeviceIDs (platforms[i], CL_DEVICE_TYPE_ALL, 0, NULL, &n_ids) != CL_SUCCESS || n_ids == 0;
    }
  return FALSE;
}

static PvFoundDevice
describe_device (cl_device_id id)
{
  char name[MAX_TEXT] = "";
  cl_device_type type = 0;
  cl_ulong memory = 0;
  cl_uint vendor = 0;

  ASK (id, CL_DEVICE_NAME, name);
  ASK (id, CL_DEVICE_TYPE, type);
  ASK (id, CL_DEVICE_GLOBAL_MEM_SIZE, memory);
  ASK (id, CL_DEVICE_VENDOR_ID, vendor);
  return (PvFoundDevice){ .name = g_strdup (name),
                          .memory = memory,
                          .is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0,
                          .is_nvidia = vendor == NVIDIA_VENDOR_ID };
}

gboolean
pv_opencl_discover (PvDiscovery *discovery, GError **error)
{
  gboolean has_gpu = FALSE;

  for (guint i = 0; i < get_devices ()->len; i++)
    {
      const PvOpenclDevice *device = get_devices ()->pdata[i];
      PvFoundDevice found = describe_device (device->id);

      has_gpu |= found.is_gpu;
      g_array_append_val (discovery->devices, found);
    }

  if (!has_gpu && is_rusticl_idle ())
    discovery->advice = g_strdup (_ (
        "Mesa's Rusticl is installed, but offers no device. Set RUSTICL_ENABLE=radeonsi for an AMD card, or RUSTICL_ENABLE=iris for Intel's."));
  if (get_devices ()->len > 0 || discovery->advice)
    return TRUE;
  return pv_fail (
      error, PV_ERROR_RUN,
      _ ("No driver offers an OpenCL 1.2 device. Install that of your card (such as mesa-opencl-icd or intel-opencl-icd), or pocl-opencl-icd for the CPU."));
}

PvOpenclDevice *
pv_opencl_get_device (guint index, GError **error)
{
  PvOpenclDevice *self;
  cl_int status = CL_SUCCESS;

  if (index >= get_devices ()->len)
    {
      pv_opencl_check (CL_DEVICE_NOT_FOUND, "clCreateContext", error);
      return NULL;
    }

  self = get_devices ()->pdata[index];
  g_mutex_lock (&self->lock);
  if (!self->context)
    self->context = clCreateContext (NULL, 1, &self->id, NULL, NULL, &status);
  g_mutex_unlock (&self->lock);
  if (!pv_opencl_check (status, "clCreateContext", error))
    return NULL;
  return self;
}

static void
report_build_log (const PvOpenclDevice *self, cl_program program, GError **error)
{
  size_t size = 0;
  g_autofree char *log = NULL;
  g_autofree char *valid = NULL;

  clGetProgramBuildInfo (program, self->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  log = g_malloc0 (size + 1);
  clGetProgramBuildInfo (program, self->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  valid = g_strchomp (g_utf8_make_valid (log, (gssize) MIN (strlen (log), MAX_TEXT)));
  g_set_error (error, PV_ERROR, PV_ERROR_RUN, _ ("the driver cannot compile our kernels: %s"), valid);
}

#define CLASS_OPTIONS_FLOAT " -D IS_FLOAT=1"
#define CLASS_OPTIONS_INTEGER " -D IS_FLOAT=0"
#define AS_OPTIONS(ID, suffix, Element, size, class) \
  [PV_DTYPE_##ID] = "-D ELEMENT=" #Element CLASS_OPTIONS_##class,

static char *
dup_build_options (const PvOpenclDevice *self, PvDType dtype)
{
  static const char *const type_options[PV_N_DTYPES] = { PV_COMPUTED_TYPES (AS_OPTIONS) };
  GString *options = g_string_new ("-cl-std=CL1.2 -w ");

  g_string_append_printf (options, "%s -D PV_BLOCK_SIZE=%u", type_options[dtype], self->block_size);
  if (!self->has_doubles)
    g_string_append (options, " -D PV_LACKS_DOUBLES");
  if (self->divides_exactly)
    g_string_append (options, " -cl-fp32-correctly-rounded-divide-sqrt");
  return g_string_free (options, FALSE);
}

static cl_program
compile (const PvOpenclDevice *self, PvDType dtype, GError **error)
{
  g_autofree char *options = dup_build_options (self, dtype);
  const char *source = pv_opencl_source;
  cl_int status;
  cl_program program = clCreateProgramWithSource (self->context, 1, &source, NULL, &status);

  if (!pv_opencl_check (status, "clCreateProgramWithSource", error))
    return NULL;
  status = clBuildProgram (program, 1, &self->id, options, NULL, NULL);
  if (status == CL_BUILD_PROGRAM_FAILURE)
    report_build_log (self, program, error);
  else if (pv_opencl_check (status, "clBuildProgram", error))
    return program;
  clReleaseProgram (program);
  return NULL;
}

cl_program
pv_opencl_get_program (PvOpenclDevice *device, PvDType dtype, GError **error)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&device->lock);

  if (!device->programs[dtype])
    device->programs[dtype] = compile (device, dtype, error);
  return device->programs[dtype];
}
