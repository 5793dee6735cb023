/* The real oneDNN, made to work on threads that are not the caller's, as its TBB build does. */
#include <dlfcn.h>
#include <dnnl.h>
#include <gmodule.h>

typedef struct
{
  const_dnnl_primitive_t primitive;
  dnnl_stream_t stream;
  int n_args;
  const dnnl_exec_arg_t *args;
} Call;

G_MODULE_EXPORT int pv_n_executions;

const dnnl_version_t *
dnnl_version (void)
{
  static const dnnl_version_t version = { .major = DNNL_VERSION_MAJOR, .cpu_runtime = DNNL_RUNTIME_TBB };

  return &version;
}

static gpointer
execute (gpointer data)
{
  const Call *call = data;
  __typeof__ (dnnl_primitive_execute) *real;

  *(void **) &real =
      dlsym (dlopen ("libdnnl.so." G_STRINGIFY (DNNL_VERSION_MAJOR), RTLD_LAZY), "dnnl_primitive_execute");
  return GINT_TO_POINTER (real (call->primitive, call->stream, call->n_args, call->args));
}

dnnl_status_t
dnnl_primitive_execute (const_dnnl_primitive_t primitive, dnnl_stream_t stream, int nargs,
                        const dnnl_exec_arg_t *args)
{
  Call call = { .primitive = primitive, .stream = stream, .n_args = nargs, .args = args };

  pv_n_executions++;
  return (dnnl_status_t) GPOINTER_TO_INT (g_thread_join (g_thread_new ("not-openmp", execute, &call)));
}
