/* Shorthands for the signals and properties of the objects that widgets watch. */
#pragma once

#include <glib-object.h>

/* A signal that returns nothing and takes one @parameter, or none with G_TYPE_NONE. */
static inline guint
pv_signal_new (gpointer klass, const char *name, GType parameter)
{
  return g_signal_new (name, G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                       parameter != G_TYPE_NONE, parameter);
}

/* A read-only boolean property that starts as FALSE. @name is static. The result is floating. */
static inline GParamSpec *
pv_flag_property_new (const char *name)
{
  return g_param_spec_boolean (name, NULL, NULL, FALSE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
}

/* Calls @callback with @listener first, for as long as that lives. */
#define pv_listen(source, signal, callback, listener) \
  g_signal_connect_object (source, signal, G_CALLBACK (callback), listener, G_CONNECT_SWAPPED)
