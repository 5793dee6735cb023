#pragma once

#include <glib.h>
#include <glib/gi18n.h>

/* Looked up by name, so that plug-ins share the domain without linking the core. */
#define PV_ERROR (g_quark_from_static_string ("pv-error-quark"))

typedef enum
{
  PV_ERROR_USAGE,        /* an option or a typed value makes no sense */
  PV_ERROR_FILE,         /* a file is damaged, or of a kind that we do not read */
  PV_ERROR_SHAPE,        /* a node's inputs do not suit its op */
  PV_ERROR_UNSUPPORTED,  /* valid, but beyond what we can run */
  PV_ERROR_RUN,          /* the graph cannot be placed, or a run failed */
  PV_ERROR_NEEDS_PYTHON, /* the file can be read only through a Python with Keras, and none was named */
} PvError;

/* Sets @error and yields FALSE, for `return pv_fail (...)`. */
#define pv_fail(error, code, ...) (g_set_error (error, PV_ERROR, code, __VA_ARGS__), FALSE)
