#pragma once

#include <glib.h>

/* FarmHash's Fingerprint64 of these bytes, by which TensorFlow puts strings into buckets. */
guint64 pv_fingerprint (const char *bytes, gsize length);
