#pragma once

#include <glib-object.h>

/* A signal that returns nothing and takes one @parameter, or none with G_TYPE_NONE. */
static inline guint
pv_signal_new (gpointer klass, const char *name, GType parameter)
{
  return g_signal_new (name, G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                       parameter != G_TYPE_NONE, parameter);
}

/* Calls @callback with @listener first, for as long as that lives. */
#define pv_listen(source, signal, callback, listener) \
  g_signal_connect_object (source, signal, G_CALLBACK (callback), listener, G_CONNECT_SWAPPED)
